"""What words mean across languages: encoders, term vectors and synset codes."""

from clsearch.lexicon.encoder import Encoder, load_encoder
from clsearch.lexicon.lexicon import Lexicon
from clsearch.lexicon.table import Terms

__all__ = ["Encoder", "Lexicon", "Terms", "load_encoder"]
