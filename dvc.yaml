# The study's pipeline. `run` in params.yaml says which collections each stage runs on.
# Steps do the costly work and write data/. Notebooks read that and write results/, which git holds.
# tests/test_pipeline.py checks that each stage depends on the code that it imports.
stages:
  # Notebooks without their outputs, so that running and saving one reruns no experiment.
  sources:
    cmd: python -m wordpix.study.notebooks sources
    deps: [notebooks, wordpix/study/notebooks.py]
    outs: [data/sources]

  read:
    foreach: ${run.read}
    do:
      cmd: python -m wordpix.study.run corpus ${item}
      params: ['collections.${item}']
      deps: [wordpix/corpus.py, wordpix/readers, wordpix/study/steps/corpus.py]
      outs: ['data/${item}/corpus']

  segment:
    foreach: ${run.segment}
    do:
      cmd: python -m wordpix.study.run corpus ${item}
      params: ['collections.${item}', regions]
      deps: [wordpix/corpus.py, wordpix/readers, wordpix/study/steps/corpus.py, wordpix/vision]
      outs: ['data/${item}/corpus']

  regions:
    foreach: ${run.regions}
    do:
      cmd: python -m wordpix.study.run 01_regions ${item}
      params: ['collections.${item}']
      deps: [data/sources/01_regions.json, 'data/${item}/corpus', wordpix/study/figures_regions.py,
        wordpix/study/style.py, wordpix/vision/features.py, wordpix/vision/painting.py, wordpix/vision/planes.py,
        wordpix/vision/regions.py, wordpix/vision/superpixels.py]
      outs:
      - results/${item}/01_regions.ipynb: {cache: false}

  fit:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.study.run fit ${item}
      params: ['collections.${item}', protocol, models, fit]
      deps: ['data/${item}/corpus', wordpix/beyond, wordpix/corpus.py, wordpix/models, wordpix/study/samples.py,
        wordpix/study/steps/fit.py, wordpix/study/trials.py]
      outs: ['data/${item}/fit']

  models:
    foreach: ${run.models}
    do:
      cmd: python -m wordpix.study.run 02_models ${item}
      params: ['collections.${item}', protocol, fit.models]
      deps: [data/sources/02_models.json, 'data/${item}/corpus', 'data/${item}/fit', wordpix/corpus.py,
        wordpix/measures/annotation.py, wordpix/models, wordpix/study/figures_annotation.py,
        wordpix/study/methods.py, wordpix/study/samples.py, wordpix/study/style.py]
      outs:
      - results/${item}/02_models.ipynb: {cache: false}

  annotation:
    foreach: ${run.annotation}
    do:
      cmd: python -m wordpix.study.run 03_annotation ${item}
      params: ['collections.${item}', protocol, fit.models, annotation]
      deps: [data/sources/03_annotation.json, 'data/${item}/corpus', 'data/${item}/fit', wordpix/beyond,
        wordpix/corpus.py, wordpix/measures/annotation.py, wordpix/measures/refusal.py, wordpix/models,
        wordpix/study/figures_annotation.py, wordpix/study/jmlr_tables.csv, wordpix/study/methods.py,
        wordpix/study/samples.py, wordpix/study/scoring.py, wordpix/study/style.py, wordpix/study/tables.py]
      outs:
      - results/${item}/03_annotation.ipynb: {cache: false}
      - results/${item}/annotation.csv: {cache: false}
      metrics:
      - results/${item}/metrics.json: {cache: false}

  sweep:
    foreach: ${run.iterations}
    do:
      cmd: python -m wordpix.study.run sweep ${item}
      params: ['collections.${item}', protocol, models, iterations]
      deps: ['data/${item}/corpus', wordpix/corpus.py, wordpix/measures/annotation.py, wordpix/measures/refusal.py,
        wordpix/models, wordpix/study/methods.py, wordpix/study/samples.py, wordpix/study/scoring.py,
        wordpix/study/steps/sweep.py]
      outs: ['data/${item}/sweep']

  iterations:
    foreach: ${run.iterations}
    do:
      cmd: python -m wordpix.study.run 04_iterations ${item}
      params: ['collections.${item}']
      deps: [data/sources/04_iterations.json, 'data/${item}/sweep', wordpix/corpus.py,
        wordpix/measures/annotation.py, wordpix/measures/refusal.py, wordpix/models,
        wordpix/study/figures_annotation.py, wordpix/study/methods.py, wordpix/study/samples.py,
        wordpix/study/scoring.py, wordpix/study/style.py]
      outs:
      - results/${item}/04_iterations.ipynb: {cache: false}
      - results/${item}/iterations.csv: {cache: false}
      plots:
      - results/${item}/iterations_plot.csv:
          {cache: false, template: wordpix/study/bands.json, x: iteration, y: mean, y_label: KL gain (bits)}

  refusal:
    foreach: ${run.refusal}
    do:
      cmd: python -m wordpix.study.run 05_refusal ${item}
      params: ['collections.${item}', protocol, fit.models, refusal]
      deps: [data/sources/05_refusal.json, 'data/${item}/corpus', 'data/${item}/fit', wordpix/corpus.py,
        wordpix/measures/annotation.py, wordpix/measures/refusal.py, wordpix/models,
        wordpix/study/figures_annotation.py, wordpix/study/methods.py, wordpix/study/samples.py,
        wordpix/study/scoring.py, wordpix/study/style.py]
      outs:
      - results/${item}/05_refusal.ipynb: {cache: false}
      - results/${item}/refusal.csv: {cache: false}
      - results/${item}/words.csv: {cache: false}
      plots:
      - results/${item}/refusal_plot.csv:
          {cache: false, template: wordpix/study/bands.json, x: level, y: mean, y_label: NS}

  correspondence:
    foreach: ${run.correspondence}
    do:
      cmd: python -m wordpix.study.run 06_correspondence ${item}
      params: ['collections.${item}', regions, protocol, fit.models, annotation, correspondence]
      deps: [data/sources/06_correspondence.json, 'data/${item}/corpus', 'data/${item}/fit', data/tables,
        wordpix/beyond, wordpix/corpus.py, wordpix/measures/annotation.py, wordpix/measures/correspondence.py,
        wordpix/measures/related.py, wordpix/models, wordpix/readers, wordpix/study/figures_meaning.py,
        wordpix/study/hierarchies.py, wordpix/study/jmlr_tables.csv, wordpix/study/methods.py,
        wordpix/study/naming.py, wordpix/study/samples.py, wordpix/study/style.py, wordpix/vision]
      outs:
      - results/${item}/06_correspondence.ipynb: {cache: false}
      - results/${item}/correspondence.csv: {cache: false}
      - results/${item}/related.csv: {cache: false}

  context:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.study.run context ${item}
      params: ['collections.${item}', regions, information.regions]
      deps: [wordpix/corpus.py, wordpix/readers, wordpix/study/steps/context.py, wordpix/vision]
      outs: ['data/${item}/context']

  concepts:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.study.run information ${item}
      params: ['collections.${item}', protocol, models, information]
      deps: ['data/${item}/context', data/tables, wordpix/corpus.py, wordpix/measures/annotation.py,
        wordpix/measures/correspondence.py, wordpix/measures/information.py, wordpix/measures/related.py,
        wordpix/models, wordpix/readers/download.py, wordpix/readers/saiapr.py, wordpix/readers/scenes.py,
        wordpix/readers/scenes_drawing.py, wordpix/readers/sources.py, wordpix/readers/text.py,
        wordpix/readers/wordnet.py, wordpix/study/hierarchies.py, wordpix/study/samples.py,
        wordpix/study/steps/information.py, wordpix/vision/album.py]
      outs: ['data/${item}/information']

  information:
    foreach: ${run.information}
    do:
      cmd: python -m wordpix.study.run 07_information ${item}
      params: ['collections.${item}', information]
      deps: [data/sources/07_information.json, 'data/${item}/information', wordpix/corpus.py,
        wordpix/measures/annotation.py, wordpix/measures/correspondence.py, wordpix/measures/information.py,
        wordpix/measures/related.py, wordpix/models/base.py, wordpix/models/registry.py, wordpix/readers,
        wordpix/study/figures_meaning.py, wordpix/study/hierarchies.py, wordpix/study/information_tables.csv,
        wordpix/study/samples.py, wordpix/study/steps/information.py, wordpix/study/style.py, wordpix/vision]
      outs:
      - results/${item}/07_information.ipynb: {cache: false}
      - results/${item}/information.csv: {cache: false}
      - results/${item}/information_samples.csv: {cache: false}

  ranking:
    foreach: ${run.visualness}
    do:
      cmd: python -m wordpix.study.run visualness ${item}
      params: ['collections.${item}', regions, protocol, models, visualness]
      deps: ['data/${item}/corpus', wordpix/corpus.py, wordpix/measures/annotation.py,
        wordpix/measures/correspondence.py, wordpix/measures/information.py, wordpix/measures/related.py,
        wordpix/measures/visualness.py, wordpix/models, wordpix/study/samples.py, wordpix/study/steps/visualness.py,
        wordpix/vision/features.py, wordpix/vision/planes.py]
      outs: ['data/${item}/visualness']

  visualness:
    foreach: ${run.visualness}
    do:
      cmd: python -m wordpix.study.run 08_visualness ${item}
      params: ['collections.${item}', regions, visualness]
      deps: [data/sources/08_visualness.json, 'data/${item}/corpus', 'data/${item}/visualness', data/tables,
        wordpix/corpus.py, wordpix/measures/annotation.py, wordpix/measures/correspondence.py,
        wordpix/measures/information.py, wordpix/measures/related.py, wordpix/measures/visualness.py,
        wordpix/models/base.py, wordpix/readers, wordpix/study/figures_meaning.py, wordpix/study/style.py,
        wordpix/vision]
      outs:
      - results/${item}/08_visualness.ipynb: {cache: false}
      - results/${item}/visualness.csv: {cache: false}
      - results/${item}/visualness_colours.csv: {cache: false}
      - results/${item}/pruning.csv: {cache: false}

  benchmark:
    foreach: ${run.beyond}
    do:
      cmd: python -m wordpix.study.run benchmark ${item}
      params: ['collections.${item}', regions, protocol, models, fit.iterations, fit.translation_iterations,
        beyond.validation_share, beyond.benchmark]
      deps: ['data/${item}/corpus', wordpix/beyond, wordpix/corpus.py, wordpix/measures/annotation.py,
        wordpix/measures/benchmark.py, wordpix/measures/correspondence.py, wordpix/models, wordpix/study/samples.py,
        wordpix/study/steps/benchmark.py, wordpix/study/trials.py]
      outs: ['data/${item}/benchmark']

  questions:
    foreach: ${run.beyond}
    do:
      cmd: python -m wordpix.study.run questions ${item}
      params: ['collections.${item}', regions, protocol, models, fit.iterations, fit.translation_iterations,
        beyond.validation_share, beyond.questions]
      deps: ['data/${item}/corpus', wordpix/beyond, wordpix/corpus.py, wordpix/measures/annotation.py,
        wordpix/measures/benchmark.py, wordpix/measures/correspondence.py, wordpix/models, wordpix/study/methods.py,
        wordpix/study/samples.py, wordpix/study/steps/questions.py, wordpix/study/trials.py]
      outs: ['data/${item}/questions']

  beyond:
    foreach: ${run.beyond}
    do:
      cmd: python -m wordpix.study.run 09_beyond ${item}
      params: ['collections.${item}']
      deps: [data/sources/09_beyond.json, 'data/${item}/benchmark', 'data/${item}/questions', wordpix/corpus.py,
        wordpix/measures/benchmark.py, wordpix/measures/correspondence.py, wordpix/study/figures_beyond.py,
        wordpix/study/published_corel5k.csv, wordpix/study/style.py]
      outs:
      - results/${item}/09_beyond.ipynb: {cache: false}
      - results/${item}/benchmark.csv: {cache: false}
      - results/${item}/questions.csv: {cache: false}

  search:
    foreach: ${run.archive}
    do:
      cmd: python -m wordpix.study.run search ${item}
      params: ['collections.${item}', regions.features]
      deps: ['data/${item}/corpus', wordpix/archive/annotator.py, wordpix/archive/cache.py,
        wordpix/archive/search.py, wordpix/archive/training.py, wordpix/beyond, wordpix/corpus.py,
        wordpix/measures/annotation.py, wordpix/models, wordpix/readers/captions.py, wordpix/readers/definition.py,
        wordpix/readers/embedded.py, wordpix/readers/folder.py, wordpix/readers/keyword_table.py,
        wordpix/study/steps/search.py, wordpix/vision]
      outs: ['data/${item}/search']

  archive:
    foreach: ${run.archive}
    do:
      cmd: python -m wordpix.study.run 10_archive ${item}
      params: ['collections.${item}']
      deps: [data/sources/10_archive.json, 'data/${item}/search', wordpix/archive, wordpix/beyond,
        wordpix/corpus.py, wordpix/measures/annotation.py, wordpix/models, wordpix/readers/captions.py,
        wordpix/readers/definition.py, wordpix/readers/embedded.py, wordpix/readers/folder.py,
        wordpix/readers/keyword_table.py, wordpix/readers/scenes.py, wordpix/readers/scenes_drawing.py,
        wordpix/study/figures_archive.py, wordpix/study/style.py, wordpix/vision]
      outs:
      - results/${item}/10_archive.ipynb: {cache: false}
      - results/${item}/search.csv: {cache: false}

  # Depends on every collection. To run it alone: dvc repro --single-item overview
  overview:
    cmd: python -m wordpix.study.run 00_overview
    params:
    - params.yaml:
    deps: [data/sources/00_overview.json, results, wordpix/corpus.py, wordpix/measures/annotation.py,
      wordpix/measures/refusal.py, wordpix/models, wordpix/study/figures_annotation.py,
      wordpix/study/jmlr_tables.csv, wordpix/study/methods.py, wordpix/study/overview.py,
      wordpix/study/published_corel5k.csv, wordpix/study/samples.py, wordpix/study/scoring.py,
      wordpix/study/style.py, wordpix/study/tables.py, wordpix/study/verdicts.py]
    outs:
    - overview: {cache: false}
