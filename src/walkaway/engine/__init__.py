"""What commands share: the run's context, probes, labelling and the audit's plan."""
