# The study. `run` in params.yaml says which collections each stage runs on; extras/dvc.yaml has the opt-in ones.
# A command takes its collection from the stage's name. Git holds results/, which `persist` keeps if a run fails.
stages:
  # Derives each stage's fingerprint from the code that it can run, and the parameters that this reads.
  sources:
    cmd: python -m wordpix.pipeline sources
    params:
    - params.yaml:
    deps: [wordpix, notebooks, data/tables, data/watched]
    outs: [data/sources: {cache: false}]

  read:
    foreach: ${run.read}
    do:
      cmd: python -m wordpix.pipeline corpus
      deps: ['data/sources/collections/${item}']
      outs: ['data/${item}/corpus': {persist: true}]

  segment:
    foreach: ${run.segment}
    do:
      cmd: python -m wordpix.pipeline corpus
      deps: ['data/sources/collections/${item}']
      outs: ['data/${item}/corpus': {persist: true}]

  context:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.pipeline context
      deps: [data/sources/context, 'data/sources/collections/${item}']
      outs: ['data/${item}/context': {persist: true}]

  fit:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.pipeline fit
      deps: [data/sources/fit, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs: ['data/${item}/fit': {persist: true}]

  photographs:
    foreach: ${run.regions}
    do:
      cmd: python -m wordpix.pipeline 01_photographs
      deps: [data/sources/notebooks/01_photographs, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/01_photographs.ipynb: &result {cache: false, persist: true}
      - results/${item}/photographs.csv: *result
      - results/${item}/photographs.png: *result
      - data/stamps/${item}/01_photographs.json: *result

  regions:
    foreach: ${run.regions}
    do:
      cmd: python -m wordpix.pipeline 10_regions
      deps: [data/sources/notebooks/10_regions, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/10_regions.ipynb: *result
      - data/stamps/${item}/10_regions.json: *result

  models:
    foreach: ${run.models}
    do:
      cmd: python -m wordpix.pipeline 11_models
      deps: [data/sources/notebooks/11_models, 'data/sources/collections/${item}', 'data/${item}/corpus', 'data/${item}/fit']
      outs:
      - results/${item}/11_models.ipynb: *result
      - data/stamps/${item}/11_models.json: *result

  annotation:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.pipeline 12_annotation
      deps: [data/sources/notebooks/12_annotation, 'data/sources/collections/${item}', 'data/${item}/corpus', 'data/${item}/fit']
      outs:
      - results/${item}/12_annotation.ipynb: *result
      - results/${item}/annotation.csv: *result
      - results/${item}/annotation_levels.csv: *result
      - data/stamps/${item}/12_annotation.json: *result
      metrics:
      - results/${item}/metrics.json: *result
      plots:
      - results/${item}/annotation_plot.csv:
          {cache: false, persist: true, template: wordpix/plots/dots.json, x: mean, y: method, x_label: gain over the prior}

  iterations:
    foreach: ${run.iterations}
    do:
      cmd: python -m wordpix.pipeline 13_iterations
      deps: [data/sources/notebooks/13_iterations, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/13_iterations.ipynb: *result
      - results/${item}/iterations.csv: *result
      - data/stamps/${item}/13_iterations.json: *result
      plots:
      - results/${item}/iterations_plot.csv:
          {cache: false, persist: true, template: wordpix/plots/bands.json, x: iteration, y: mean, y_label: KL gain (bits)}

  refusal:
    foreach: ${run.refusal}
    do:
      cmd: python -m wordpix.pipeline 14_refusal
      deps: [data/sources/notebooks/14_refusal, 'data/sources/collections/${item}', 'data/${item}/corpus', 'data/${item}/fit']
      outs:
      - results/${item}/14_refusal.ipynb: *result
      - results/${item}/refusal.csv: *result
      - results/${item}/words.csv: *result
      - data/stamps/${item}/14_refusal.json: *result
      plots:
      - results/${item}/refusal_plot.csv:
          {cache: false, persist: true, template: wordpix/plots/bands.json, x: level, y: mean, y_label: NS}

  correspondence:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 15_correspondence
      deps: [data/sources/notebooks/15_correspondence, 'data/sources/collections/${item}', 'data/${item}/corpus', 'data/${item}/fit']
      outs:
      - results/${item}/15_correspondence.ipynb: *result
      - results/${item}/correspondence.csv: *result
      - results/${item}/regions.csv: *result
      - results/${item}/related.csv: *result
      - data/stamps/${item}/15_correspondence.json: *result
      metrics:
      - results/${item}/region_metrics.json: *result

  choices:
    foreach: ${run.archive}
    do:
      cmd: python -m wordpix.pipeline 16_choices
      deps: [data/sources/notebooks/16_choices, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/16_choices.ipynb: *result
      - results/${item}/choices.csv: *result
      - data/stamps/${item}/16_choices.json: *result

  claims:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.pipeline 17_claims
      deps: [data/sources/notebooks/17_claims, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/17_claims.ipynb: *result
      - results/${item}/claims.csv: *result
      - data/stamps/${item}/17_claims.json: *result

  information:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.pipeline 20_information
      deps: [data/sources/notebooks/20_information, 'data/sources/collections/${item}', 'data/${item}/context']
      outs:
      - results/${item}/20_information.ipynb: *result
      - results/${item}/information.csv: *result
      - results/${item}/information_samples.csv: *result
      - data/stamps/${item}/20_information.json: *result

  visualness:
    foreach: ${run.visualness}
    do:
      cmd: python -m wordpix.pipeline 21_visualness
      deps: [data/sources/notebooks/21_visualness, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/21_visualness.ipynb: *result
      - results/${item}/visualness.csv: *result
      - results/${item}/visualness_null.csv: *result
      - results/${item}/visualness_chosen.csv: *result
      - results/${item}/visualness_colours.csv: *result
      - results/${item}/visualness_causes.csv: *result
      - results/${item}/pruning.csv: *result
      - data/stamps/${item}/21_visualness.json: *result

  proposals:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 30_proposals
      deps: [data/sources/notebooks/30_proposals, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/30_proposals.ipynb: *result
      - results/${item}/proposals.csv: *result
      - data/stamps/${item}/30_proposals.json: *result

  vocabulary:
    foreach: ${run.archive}
    do:
      cmd: python -m wordpix.pipeline 31_vocabulary
      deps: [data/sources/notebooks/31_vocabulary, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/31_vocabulary.ipynb: *result
      - results/${item}/vocabulary.csv: *result
      - data/stamps/${item}/31_vocabulary.json: *result

  proxy:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 32_proxy
      deps: [data/sources/notebooks/32_proxy, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/32_proxy.ipynb: *result
      - results/${item}/proxy.csv: *result
      - results/${item}/proxy_verdicts.csv: *result
      - data/stamps/${item}/32_proxy.json: *result

  beyond:
    foreach: ${run.beyond}
    do:
      cmd:
      - python -m wordpix.pipeline 40_benchmark
      - python -m wordpix.pipeline 41_questions
      deps: [data/sources/notebooks/40_benchmark, data/sources/notebooks/41_questions, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/40_benchmark.ipynb: *result
      - results/${item}/41_questions.ipynb: *result
      - results/${item}/benchmark.csv: *result
      - results/${item}/reliability.csv: *result
      - results/${item}/questions.csv: *result
      - data/stamps/${item}/40_benchmark.json: *result
      - data/stamps/${item}/41_questions.json: *result
      metrics:
      - results/${item}/benchmark_metrics.json: *result

  pixels:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 42_pixels
      deps: [data/sources/notebooks/42_pixels, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/42_pixels.ipynb: *result
      - results/${item}/pixels.csv: *result
      - data/stamps/${item}/42_pixels.json: *result

  archive:
    foreach: ${run.archive}
    do:
      cmd: python -m wordpix.pipeline 52_archive
      deps: [data/sources/notebooks/52_archive, 'data/sources/collections/${item}', 'data/${item}/corpus']
      outs:
      - results/${item}/52_archive.ipynb: *result
      - results/${item}/search.csv: *result
      - data/stamps/${item}/52_archive.json: *result

  # Through the stamps it follows every result, but runs no opt-in stage. Alone: dvc repro --single-item overview
  # It also writes the tables in README.md.
  overview:
    cmd: python -m wordpix.pipeline 00_overview
    deps: [data/sources, data/stamps]
    outs: [overview: *result]
