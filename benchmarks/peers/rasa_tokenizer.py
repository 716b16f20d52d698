"""A Rasa component for Japanese, which stock Rasa tokenizes only through a pretrained spaCy model."""

from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.nlu.tokenizers.tokenizer import Token, Tokenizer
from segmenter import tokens


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.MESSAGE_TOKENIZER, is_trainable=False)
class FugashiTokenizer(Tokenizer):
    @staticmethod
    def get_default_config():
        return {"intent_tokenization_flag": False, "intent_split_symbol": "_", "token_pattern": None}

    def tokenize(self, message, attribute):
        return [Token(t.text, t.start, t.end, data={"pos": t.pos}) for t in tokens(message.get(attribute))]
