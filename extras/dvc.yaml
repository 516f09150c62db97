# The opt-in stages, which a bare `dvc repro` leaves out: most need torch, or your own copy of Flickr8k.
# `make extras` runs those that can run here. One alone: dvc repro --force extras/dvc.yaml:pixels@voc-deep
# Their stamps are not named as outputs, or the overview, which depends on every stamp, would run them all.
stages:
  photographs:
    foreach: [corel5k-deep, siftflow-patches, voc-deep]
    do:
      wdir: ..
      cmd: python -m wordpix.pipeline 01_photographs
      deps: [data/sources/notebooks/01_photographs, 'data/sources/collections/${item}']
      outs:
      - results/${item}/01_photographs.ipynb: &result {cache: false, persist: true}
      - results/${item}/photographs.csv: *result
      - results/${item}/photographs.png: *result

  annotation:
    foreach: [corel5k-deep]
    do:
      wdir: ..
      cmd: python -m wordpix.pipeline 12_annotation
      deps: [data/sources/notebooks/12_annotation, 'data/sources/collections/${item}']
      outs:
      - results/${item}/12_annotation.ipynb: *result
      - results/${item}/annotation.csv: *result
      - results/${item}/annotation_levels.csv: *result
      metrics:
      - results/${item}/metrics.json: *result
      plots:
      - results/${item}/annotation_plot.csv:
          {cache: false, persist: true, template: wordpix/plots/dots.json, x: mean, y: method, x_label: gain over the prior}

  visualness:
    foreach: [flickr8k, flickr8k-deep]
    do:
      wdir: ..
      cmd: python -m wordpix.pipeline 21_visualness
      deps: [data/sources/notebooks/21_visualness, 'data/sources/collections/${item}']
      outs:
      - results/${item}/21_visualness.ipynb: *result
      - results/${item}/visualness.csv: *result
      - results/${item}/visualness_null.csv: *result
      - results/${item}/visualness_chosen.csv: *result
      - results/${item}/visualness_colours.csv: *result
      - results/${item}/visualness_causes.csv: *result
      - results/${item}/pruning.csv: *result

  vocabulary:
    foreach: [flickr8k]
    do:
      wdir: ..
      cmd: python -m wordpix.pipeline 31_vocabulary
      deps: [data/sources/notebooks/31_vocabulary, 'data/sources/collections/${item}']
      outs:
      - results/${item}/31_vocabulary.ipynb: *result
      - results/${item}/vocabulary.csv: *result

  proxy:
    foreach: [dial]
    do:
      wdir: ..
      cmd: python -m wordpix.pipeline 32_proxy
      deps: [data/sources/notebooks/32_proxy, 'data/sources/collections/${item}']
      outs:
      - results/${item}/32_proxy.ipynb: *result
      - results/${item}/proxy.csv: *result
      - results/${item}/proxy_verdicts.csv: *result

  beyond:
    foreach: [corel5k-deep, siftflow-deep]
    do:
      wdir: ..
      cmd:
      - python -m wordpix.pipeline 40_benchmark
      - python -m wordpix.pipeline 41_questions
      deps: [data/sources/notebooks/40_benchmark, data/sources/notebooks/41_questions, 'data/sources/collections/${item}']
      outs:
      - results/${item}/40_benchmark.ipynb: *result
      - results/${item}/41_questions.ipynb: *result
      - results/${item}/benchmark.csv: *result
      - results/${item}/reliability.csv: *result
      - results/${item}/questions.csv: *result
      metrics:
      - results/${item}/benchmark_metrics.json: *result

  pixels:
    foreach: [siftflow-patches, voc-deep, voc-siglip]
    do:
      wdir: ..
      cmd: python -m wordpix.pipeline 42_pixels
      deps: [data/sources/notebooks/42_pixels, 'data/sources/collections/${item}']
      outs:
      - results/${item}/42_pixels.ipynb: *result
      - results/${item}/pixels.csv: *result

  archive:
    foreach: [corel5k-deep]
    do:
      wdir: ..
      cmd: python -m wordpix.pipeline 52_archive
      deps: [data/sources/notebooks/52_archive, 'data/sources/collections/${item}']
      outs:
      - results/${item}/52_archive.ipynb: *result
      - results/${item}/search.csv: *result
