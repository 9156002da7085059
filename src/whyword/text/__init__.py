"""Words with their offsets, and word vectors. Nothing here imports torch until vectors are first distilled."""
