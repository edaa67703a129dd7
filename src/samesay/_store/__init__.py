"""What samesay keeps on disk: a disposable cache of model results, and the paid replies."""
