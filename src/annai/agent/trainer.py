"""The training process: reads a recipe from standard input, prints each step, and saves the model."""

import sys

from annai.agent.recipe import Recipe
from annai.errors import AnnaiError

if __name__ == "__main__":
    try:
        Recipe.from_json(sys.stdin.read()).train(lambda step: print(step, flush=True)).save(sys.argv[1])
    except AnnaiError as error:
        sys.exit(str(error))
