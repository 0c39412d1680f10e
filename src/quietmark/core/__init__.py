"""What every task shares: the task protocol, the model folder and the recording folder."""
