# The study's pipeline. `run` in params.yaml says which collections each stage runs on.
# A notebook is an experiment, and writes results/, which git holds. `persist` keeps them if a run fails.
stages:
  # Derives each stage's fingerprint from its code, all that this imports, and the variants that it uses.
  sources:
    cmd: python -m wordpix.pipeline sources
    params:
    - params.yaml:
    deps: [wordpix, notebooks, data/watched]
    outs: [data/sources: {cache: false}]

  read:
    foreach: ${run.read}
    do:
      cmd: python -m wordpix.pipeline corpus ${item}
      params: ['collections.${item}']
      deps: ['data/sources/corpus/${item}']
      outs: ['data/${item}/corpus': {persist: true}]

  segment:
    foreach: ${run.segment}
    do:
      cmd: python -m wordpix.pipeline corpus ${item}
      params: ['collections.${item}', regions]
      deps: ['data/sources/corpus/${item}']
      outs: ['data/${item}/corpus': {persist: true}]

  context:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.pipeline context ${item}
      params: ['collections.${item}', regions, information.regions]
      deps: ['data/sources/context/${item}']
      outs: ['data/${item}/context': {persist: true}]

  fit:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.pipeline fit ${item}
      params: ['collections.${item}', protocol, models, fit]
      deps: [data/sources/fit, 'data/${item}/corpus']
      outs: ['data/${item}/fit': {persist: true}]

  regions:
    foreach: ${run.regions}
    do:
      cmd: python -m wordpix.pipeline 10_regions ${item}
      params: ['collections.${item}']
      deps: [data/sources/10_regions, 'data/${item}/corpus']
      outs:
      - results/${item}/10_regions.ipynb: &result {cache: false, persist: true}

  models:
    foreach: ${run.models}
    do:
      cmd: python -m wordpix.pipeline 11_models ${item}
      params: ['collections.${item}', protocol, fit.models]
      deps: [data/sources/11_models, 'data/${item}/corpus', 'data/${item}/fit']
      outs:
      - results/${item}/11_models.ipynb: *result

  annotation:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.pipeline 12_annotation ${item}
      params: ['collections.${item}', protocol, fit.models, annotation]
      deps: [data/sources/12_annotation, 'data/${item}/corpus', 'data/${item}/fit']
      outs:
      - results/${item}/12_annotation.ipynb: *result
      - results/${item}/annotation.csv: *result
      - results/${item}/annotation_levels.csv: *result
      metrics:
      - results/${item}/metrics.json: *result

  iterations:
    foreach: ${run.iterations}
    do:
      cmd: python -m wordpix.pipeline 13_iterations ${item}
      params: ['collections.${item}', protocol, models, annotation, iterations]
      deps: [data/sources/13_iterations, 'data/${item}/corpus']
      outs:
      - results/${item}/13_iterations.ipynb: *result
      - results/${item}/iterations.csv: *result
      plots:
      - results/${item}/iterations_plot.csv:
          {cache: false, persist: true, template: wordpix/plots/bands.json, x: iteration, y: mean, y_label: KL gain (bits)}

  refusal:
    foreach: ${run.refusal}
    do:
      cmd: python -m wordpix.pipeline 14_refusal ${item}
      params: ['collections.${item}', protocol, fit.models, annotation, refusal]
      deps: [data/sources/14_refusal, 'data/${item}/corpus', 'data/${item}/fit']
      outs:
      - results/${item}/14_refusal.ipynb: *result
      - results/${item}/refusal.csv: *result
      - results/${item}/words.csv: *result
      plots:
      - results/${item}/refusal_plot.csv:
          {cache: false, persist: true, template: wordpix/plots/bands.json, x: level, y: mean, y_label: NS}

  correspondence:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 15_correspondence ${item}
      params: ['collections.${item}', protocol, fit.models, annotation, correspondence]
      deps: [data/sources/15_correspondence, 'data/${item}/corpus', 'data/${item}/fit', data/tables]
      outs:
      - results/${item}/15_correspondence.ipynb: *result
      - results/${item}/correspondence.csv: *result
      - results/${item}/related.csv: *result

  information:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.pipeline 20_information ${item}
      params: ['collections.${item}', protocol, models, information]
      deps: [data/sources/20_information, 'data/${item}/context', data/tables]
      outs:
      - results/${item}/20_information.ipynb: *result
      - results/${item}/information.csv: *result
      - results/${item}/information_samples.csv: *result

  visualness:
    foreach: ${run.visualness}
    do:
      cmd: python -m wordpix.pipeline 21_visualness ${item}
      params: ['collections.${item}', protocol, models, fit.iterations, fit.translation_iterations, visualness]
      deps: [data/sources/21_visualness, 'data/${item}/corpus', data/tables]
      outs:
      - results/${item}/21_visualness.ipynb: *result
      - results/${item}/visualness.csv: *result
      - results/${item}/visualness_null.csv: *result
      - results/${item}/visualness_chosen.csv: *result
      - results/${item}/visualness_colours.csv: *result
      - results/${item}/visualness_causes.csv: *result
      - results/${item}/pruning.csv: *result

  beyond:
    foreach: ${run.beyond}
    do:
      cmd: python -m wordpix.pipeline 40_benchmark ${item}
      params: ['collections.${item}', protocol, models, fit.iterations, fit.translation_iterations, annotation, beyond]
      deps: [data/sources/40_benchmark, 'data/${item}/corpus']
      outs:
      - results/${item}/40_benchmark.ipynb: *result
      - results/${item}/questions.csv: *result
      - results/${item}/benchmark.csv: *result
      - results/${item}/reliability.csv: *result

  archive:
    foreach: ${run.archive}
    do:
      cmd: python -m wordpix.pipeline 52_archive ${item}
      params: ['collections.${item}']
      deps: [data/sources/52_archive, 'data/${item}/corpus']
      outs:
      - results/${item}/52_archive.ipynb: *result
      - results/${item}/search.csv: *result

  choices:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.pipeline 16_choices ${item}
      params: ['collections.${item}', protocol, models, fit.iterations, fit.translation_iterations, annotation]
      deps: [data/sources/16_choices, 'data/${item}/corpus']
      outs:
      - results/${item}/16_choices.ipynb: *result
      - results/${item}/choices.csv: *result

  vocabulary:
    foreach: ${run.visualness}
    do:
      cmd: python -m wordpix.pipeline 31_vocabulary ${item}
      params: ['collections.${item}', protocol, models, fit.iterations, annotation]
      deps: [data/sources/31_vocabulary, 'data/${item}/corpus']
      outs:
      - results/${item}/31_vocabulary.ipynb: *result
      - results/${item}/vocabulary.csv: *result

  proposals:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 30_proposals ${item}
      params: ['collections.${item}', protocol, models, fit.iterations, annotation]
      deps: [data/sources/30_proposals, 'data/${item}/corpus']
      outs:
      - results/${item}/30_proposals.ipynb: *result
      - results/${item}/proposals.csv: *result

  proxy:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 32_proxy ${item}
      params: ['collections.${item}', protocol, models, fit.iterations]
      deps: [data/sources/32_proxy, 'data/${item}/corpus']
      outs:
      - results/${item}/32_proxy.ipynb: *result
      - results/${item}/proxy.csv: *result
      - results/${item}/proxy_verdicts.csv: *result

  pixels:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.pipeline 42_pixels ${item}
      params: ['collections.${item}', models, fit.iterations, beyond]
      deps: [data/sources/42_pixels, 'data/${item}/corpus']
      outs:
      - results/${item}/42_pixels.ipynb: *result
      - results/${item}/pixels.csv: *result

  photographs:
    foreach: ${run.regions}
    do:
      cmd: python -m wordpix.pipeline 01_photographs ${item}
      params: ['collections.${item}', regions, models, fit.iterations, fit.translation_iterations]
      deps: [data/sources/01_photographs, 'data/${item}/corpus']
      outs:
      - results/${item}/01_photographs.ipynb: *result
      - results/${item}/photographs.csv: *result
      - results/${item}/photographs.png: *result

  # Depends on every collection. To run it alone: dvc repro --single-item overview
  overview:
    cmd: python -m wordpix.pipeline 00_overview
    params:
    - params.yaml:
    deps: [data/sources/00_overview, results]
    outs: [overview: *result]

  # Each of these runs its notebook, and copies the tables to where `Study.made_by` looks for them.
  sweep:
    foreach: ${run.iterations}
    do:
      cmd: python -m wordpix.pipeline sweep ${item}
      deps: ['results/${item}/iterations.csv']
      outs: ['data/${item}/sweep']
  concepts:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.pipeline concepts ${item}
      deps: ['results/${item}/information_samples.csv']
      outs: ['data/${item}/information']
  ranking:
    foreach: ${run.visualness}
    do:
      cmd: python -m wordpix.pipeline ranking ${item}
      deps: ['results/${item}/visualness.csv', 'results/${item}/visualness_null.csv',
        'results/${item}/visualness_chosen.csv', 'results/${item}/visualness_colours.csv', 'results/${item}/pruning.csv']
      outs: ['data/${item}/visualness']
  benchmark:
    foreach: ${run.beyond}
    do:
      cmd: python -m wordpix.pipeline benchmark ${item}
      deps: ['results/${item}/benchmark.csv', 'results/${item}/reliability.csv']
      outs: ['data/${item}/benchmark']
  questions:
    foreach: ${run.beyond}
    do:
      cmd: python -m wordpix.pipeline questions ${item}
      deps: ['results/${item}/questions.csv']
      outs: ['data/${item}/questions']
  search:
    foreach: ${run.archive}
    do:
      cmd: python -m wordpix.pipeline search ${item}
      deps: ['results/${item}/search.csv']
      outs: ['data/${item}/search']
