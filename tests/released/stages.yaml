[read, segment, context, fit, regions, models, annotation, iterations, refusal, correspondence, information,
  visualness, beyond, archive, choices, vocabulary, proposals, proxy, pixels, photographs, overview]
