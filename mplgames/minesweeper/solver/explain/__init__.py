"""Short proofs of what is certain, and their wording."""
