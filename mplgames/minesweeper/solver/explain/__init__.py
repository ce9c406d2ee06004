"""Short proofs that a cell is safe or a mine, and the sentences that explain them."""
