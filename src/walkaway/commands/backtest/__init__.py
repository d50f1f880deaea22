"""`walkaway simulator backtest`: does a simulator rank past agents as real customers did?"""
