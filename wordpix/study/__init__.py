"""What a notebook calls: the study, its parameters, samples and cache, and scoring."""

STAGING = "WORDPIX_STAGING"  # names the pipeline's folder for a notebook's results, until it has succeeded
