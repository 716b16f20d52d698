"""The particle filter that picks ρ."""

from collections.abc import Callable

import numpy as np

from annai.topics.lda.compiling import Array

PARTICLES = 100
_PUBLISHED_STEP = 0.1
_LOG_STEP = 0.25
_LEAST_RHO = 0.002
_SCOUTS = 10
_LEAST_EFFECTIVE = {True: 10, False: 1.5}
"""Particles that share the weight, as published and by default. A lone scout must be able to win."""


def filtered(
    particles: Array,
    log_likelihoods: Callable[[Array], Array],
    random: np.random.Generator,
    *,
    published: bool,
) -> tuple[float, Array]:
    """Walk the particles and weigh them. Returns their weighted mean, and a resampling of them."""
    if published:
        particles = np.clip(particles + random.normal(0, _PUBLISHED_STEP, PARTICLES), _LEAST_RHO, 1)
    else:
        # A step of 0.1 cannot tell 0.01 from 0.05, nor reach 1 on the day of a break, as a scout does.
        particles = np.clip(particles * np.exp(random.normal(0, _LOG_STEP, PARTICLES)), _LEAST_RHO, 1)
        particles[random.permutation(PARTICLES)[:_SCOUTS]] = np.geomspace(0.01, 1, _SCOUTS)
    particles = particles.round(4)
    scores = log_likelihoods(particles)
    weights = np.exp(scores - scores.max())
    # Tempered, or one particle would take all the weight.
    while weights.sum() ** 2 < _LEAST_EFFECTIVE[published] * (weights**2).sum():
        scores = scores / 2
        weights = np.exp(scores - scores.max())
    weights /= weights.sum()
    return round(float((weights * particles).sum()), 4), random.choice(particles, PARTICLES, p=weights)
