"""One analysis an article: folding, words, weights and parts of speech, over batches."""
