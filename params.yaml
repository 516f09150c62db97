# Every setting of the study. docs/parameters.md explains them; a misspelt key stops the run.
format: 1

collections:
  scenes: {reader: scenes, pictures: 1000, max_samples: 2}  # synthetic; small, for a quick demo
  corel16k: {reader: corel16k}
  corel5k: {reader: corel5k}
  siftflow: {reader: siftflow, models: {start_variance: 3.0}}
  saiapr: {reader: saiapr}
  mirflickr: {reader: mirflickr, protocol: {samples: 4, disjoint: true}}  # with its 24 labels
  # The same pictures with their owners' tags, at the second paper's scale.
  mirflickr-tags: {reader: mirflickr, keywords: all_tags.txt, protocol: {train_share: 0.9}, max_samples: 3}
  # Opt-in: `make extras` runs these, as extras/dvc.yaml lists them.
  dial: {reader: scenes}  # notebook 32's synthetic experiment at full size
  flickr8k: {reader: flickr8k, regions: {parts: 32, keep: 32}, max_samples: 3}
  flickr8k-deep:  # a third of its pictures: docs/data.md
    {reader: flickr8k, path: flickr8k/part.token.txt, regions: {parts: 32, keep: 32, features: [deep]}, max_samples: 3}
  corel5k-deep: {reader: corel5k, regions: {features: [deep]}, max_samples: 3}
  siftflow-deep: {reader: siftflow, regions: {features: [deep], parts: 32, keep: 32}}
  siftflow-patches:
    reader: siftflow
    regions:
      {features: [deep], cut: patches, parts: 64, keep: 64, backbone: facebook/dinov2-with-registers-small, deep_side: 280}
  voc: {reader: voc, models: {nodes: 125, levels: 7, tokens: 125, clusters: 12}}
  voc-deep:
    reader: voc
    regions:
      {features: [deep], cut: patches, parts: 64, keep: 64, backbone: facebook/dinov2-with-registers-small, deep_side: 336}
    models: {nodes: 125, levels: 7, tokens: 125, clusters: 12}
  voc-siglip:  # SigLIP was trained on captions, so it has seen our words
    reader: voc
    regions: {features: [deep], cut: patches, parts: 64, keep: 64, backbone: google/siglip-base-patch16-224}
    models: {nodes: 125, levels: 7, tokens: 125, clusters: 12}

# Models under names of your own, for any list below: docs/extending.md. For example:
# variants:
#   small-D: {model: linear-D-0, nodes: 100}
#   mine: {model: "my_models:Probe", ridge: 0.1}

run:
  read: [corel16k, saiapr]  # collections that come as blobs
  segment: [scenes, corel5k, siftflow, mirflickr, mirflickr-tags]  # collections of pictures
  regions: [scenes, corel5k, siftflow]
  models: [scenes, corel16k, corel5k]
  annotation: [scenes, corel16k, corel5k, siftflow, saiapr, mirflickr]  # fits every model; also notebook 17
  iterations: [scenes, corel16k, corel5k, mirflickr]
  refusal: [scenes, corel16k, corel5k]
  correspondence: [scenes, siftflow, saiapr]
  information: [scenes, corel16k, corel5k, siftflow, saiapr, mirflickr-tags]
  visualness: [scenes, corel5k, mirflickr-tags]
  beyond: [scenes, corel5k, siftflow]
  archive: [scenes, corel5k]  # also notebooks 16 and 31

regions:
  parts: 10
  keep: 8
  features: [size, position, colour, texture, shape]

protocol:
  samples: 10
  seed: 0
  seen_groups: 0.8  # the other groups are novel
  train_share: 0.75
  min_word_count: 20

models:
  nodes: 500  # linear topology
  levels: 9  # tree: 511 nodes
  branching: 2
  tokens: 500  # discrete translation
  clusters: 50  # MoM-LDA
  factors: 10
  start_subsets: 5
  start_variance: null  # of a Gaussian node; null: each model's own
  deep_components: 64  # principal components of deep features

fit:
  seed: 0  # of the models' starts; protocol.seed draws the samples
  iterations: 10
  translation_iterations: 50
  models:
  - linear-I-0
  - binary-I-0
  - binary-I-1
  - binary-I-2
  - linear-D-0
  - binary-D-0
  - binary-D-1
  - binary-D-2
  - linear-C-0
  - binary-C-0
  - binary-C-1
  - binary-C-2
  - discrete-translation
  - MoM-LDA
  - MoM-LDA-shared  # its other reading, with ten factors for all clusters
  - linear-I-2  # a control: it cannot learn
  - Corr-LDA  # this and the next two are not the paper's: docs/successors.md
  - word-gaussians
  - spatial-context

annotation:
  ns_level: null  # null: where the prior's NS peaks
  also_levels: [24]  # Table 2 again at these; 24 is inferred from the paper's gains

iterations:
  methods:
    [linear-I-0-doc-vert, binary-I-0-doc-vert, binary-I-2-region-only, linear-D-0-doc-vert, linear-C-0-region-only]
  scored: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30]

refusal:
  methods: [linear-I-0-doc-vert, binary-I-2-region-only, linear-D-0-doc-vert, linear-C-0-region-only]
  scatter_level: 10

correspondence:
  shown_model: binary-C-2  # Figure 6
  shown_pictures: 4

claims:  # notebooks 16 and 17
  reading: {start: paper, start_subsets: 0, start_variance: 1000.0}  # calibrated to the paper, on corel5k
  starts: 3
  validation_share: 0.1
  smaller:  # what a collection changes for these two, and for notebook 30
    corel5k: {protocol.samples: 6}
    # The paper's ratio, some ten training pictures a node.
    siftflow: {models.nodes: 125, models.levels: 7, models.tokens: 125, models.clusters: 12}
    scenes: {protocol.samples: 2, models.nodes: 30, models.levels: 4, models.tokens: 30, models.clusters: 4, claims.starts: 2}

information:
  regions: {parts: 20, keep: 16, colour_context: true}  # where we segment
  model: linear-D-2
  pictures_per_node: 13
  iterations: 10

visualness:
  components: 200  # of the mixture over all regions
  iterations: 5
  pictures: 50  # in each set; a word needs more to be ranked
  draws: 50  # sets a word
  null_draws: 400  # random sets
  shown_words: [yellow, dark, crimson]  # drawn beside the most and least visual
  pruning_model: linear-D-0
  kept_shares: [0.5, 0.85]  # of the vocabulary

beyond:
  validation_share: 0.2  # of the training pictures; settings are chosen on it
  benchmark:
    models:
      [discrete-translation, linear-D-0, Corr-LDA, word-gaussians, spatial-context, CRM, kernel-annotator, region-namer,
      pixel-namer]
    draws: 1000  # of the bootstrap
  questions:
    samples: 3  # the first of the protocol's
    deep_samples: 1  # the same, with deep features
    models: [word-gaussians, CRM, kernel-annotator, region-namer]
    fit_powers: [0.5, 0.25]  # tempering; 1 is always tried
    predict_powers: [0.5, 0.3, 0.2, 0.1, 0.05]
    null_prior: 0.2  # the prior mean of p(NULL | node)
    null_strength: 1000.0  # its weight, in regions
    labelled: [10, 30, 100, 300]  # pictures with labelled regions, besides none and all
