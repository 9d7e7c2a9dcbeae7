model:
  network:
    parser: {mentions: true}
data:
  height: ${model.network.height}
  max_objects: ${model.network.parser.queries}
