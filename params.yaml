format: 1
collections:
  scenes: {reader: scenes, pictures: 1500, max_samples: 3}
  corel16k: {reader: corel16k}
  corel5k: {reader: corel5k}
  siftflow: {reader: siftflow}
  saiapr: {reader: saiapr}
  flickr8k: {reader: flickr8k}
  corel5k-deep: {reader: corel5k, regions: {features: [deep]}}
  siftflow-deep: {reader: siftflow, regions: {features: [deep], parts: 32, keep: 32}}
