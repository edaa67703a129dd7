"""`risk`: logistic models over a few features of the evidence. Higher is always worse."""
