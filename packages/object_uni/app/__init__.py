"""The studio behind `object-uni app`."""

import gradio as gr

from object_uni.app.arrange import Arrange
from object_uni.app.photo import PhotoDesk
from object_uni.pipeline import ObjectUniPipeline
from object_uni.published.scenedesigner import SceneDesigner
from shared.studio.page import Page


def studio(pipeline: ObjectUniPipeline) -> Page:
    with Page("Object-Uni") as page:
        gr.Markdown("# Object-Uni\nAxes and cuboid faces: an object's front is red, its left green, and its top blue.")
        with gr.Tabs(selected="arrange" if isinstance(pipeline.model, SceneDesigner) else "photo") as tabs:
            with gr.Tab("Read and turn", id="photo"):
                desk = PhotoDesk(page, pipeline)
            with gr.Tab("Arrange and generate", id="arrange"):
                arrange = Arrange(page, pipeline)
                hand_over = gr.Button("Read or turn this picture")
        page.on(
            [hand_over.click],
            lambda given, _: desk.show(*arrange.generated(given)) | {tabs: gr.Tabs(selected="photo")},
            [arrange.last],
            [tabs, *desk.outputs],
            model=True,
        )
    return page
