"""Moved to `proof_view`."""

from .proof_view import PROOF_KEYS, Explanation, ProofView

__all__ = ["PROOF_KEYS", "Explanation", "ProofView"]
