"""MLflow's runs and versions, and which version is the champion."""
