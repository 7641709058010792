"""The offline judge: claims, typed values and the runbook's history, weighed by a small fitted model."""
