"""`walkaway scores`: analyses the results of tau-bench and tau2-bench."""
