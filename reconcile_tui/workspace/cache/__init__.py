"""Work that is not done twice, or is done ahead."""
