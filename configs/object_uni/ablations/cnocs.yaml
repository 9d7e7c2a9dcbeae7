title: "How the poses reach the generator"
stage: generation
rows:
  CNOCS appended, as the authors do:
    stages:
      generation: {model: {network: {generator: {cnocs: append, paint_width: 0}, flow: {steps: 30}}}}
  CNOCS added:
    stages:
      generation: {model: {network: {generator: {paint_width: 0}, flow: {steps: 30}}}}
  CNOCS added, and painted:
    stages:
      generation: {model: {network: {flow: {steps: 30}}}}
