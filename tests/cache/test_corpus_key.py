from wordpix.fingerprint import code_files


def test_editing_a_model_or_the_study_cuts_no_picture_again():
    behind_a_corpus = code_files(["wordpix.collections.reading"])
    assert "wordpix.vision.features" in behind_a_corpus
    assert not [name for name in behind_a_corpus if name.startswith(("wordpix.models", "wordpix.study"))]
