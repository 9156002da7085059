"""Every tuned number of the core, with what it trades. docs/method.md says how the parts work together.

Numbers that only bound memory, or that give the same answers at any value, stay beside their code.
"""

import math
from typing import NamedTuple

# What a saved model depends on. To change one of these is to change the format.

VECTOR_LENGTH = 0.5  # of the n-gram scorer's mean vector, where tokens and character n-grams each have 1
STATE_LENGTH = 1.25  # the same for each layer of the frozen encoder: more trusts it over the n-grams
EVIDENCE_FLOOR = 0.3  # of a text's mean linear evidence. Differences below it are noise.
EVIDENCE_SCALE = 1.5  # gives the linear scorers' word scores about the spread of the networks'
CUT_BY_BREAK = 1.0, 0.4, 0.0  # what it costs to end a quote inside a clause, at its end, and at a sentence's end
SHORTEST_CLAUSE = 3  # words. "However," or an item of a list is quoted with its neighbour.
LONGEST_UNIT = {"clause": 30, "sentence": 100}  # words. A longer stretch has lost its punctuation, and is cut.
LONG_CODE_WORDS = 4  # that an address or a path counts as
CODE_SHARES = 0.1, 0.5  # of a unit's words: up to the first it is prose, and from the second it is code
FRAGMENT_WORDS = 2, 5  # A unit with the first number of plain words is a fragment, and with the second it is not.
NEGATION_REACH = 3  # words after a negation that are not quoted without it: "not very good at"
SPILL = 0.3  # of a word's evidence for a label, which goes to each neighbour where evidence spreads
LEAST_RIVAL_CHANCE = 0.05  # Other labels with less chance than this, all together, hardly count as rivals.
FAR_FROM_FOUND = -2.0  # the logit under which a label gets only its closest quote
SURENESS_SLOPES = 0.5, 2.0  # how fast a label's logit adds quotes above that, and takes them away below
ABSENCE_OFFSET = 4.0  # the step in the logits by which `Weights.skew` moves all labels
NEAR_NUMBERS = 0.5  # standard deviations within which two predicted numbers count as the same decision
LONGEST_READ_SENTENCE, LONGEST_READ_CLAUSE = 64, 24  # words that the networks take as one: context against time
FARTHEST_ENTITY = 20  # words, beyond which a relation's networks tell no distances apart
WIDTHS, FEW_OUTPUTS = (96, 160), 12  # The wider encoder, for pairs or more outputs, takes three times as long.
COMPLEMENT_WIDTH = 64  # of the adversary and the probe. A wider adversary memorises texts.
DISTANCE_WIDTH = 25  # of the paper's embeddings for the distance to an entity
PLACES = 6  # knots of the functions of a word's position: more follow a fixed order more closely
GATE_START = -2  # Most words are not evidence, so a gate starts nearly shut.
USUAL_WORDS = 50  # A word starts with this small a part of its text's odds for a label.
TOPIC_PARTS = 0.3, 0.2  # what a word's clause and its sentence count in the topic model
TOPIC_POWER = 0.75  # between a sum, which favours long clauses, and a mean, which favours short ones
OPINION_SPREADS = 0.75, 0.5  # what the topic model and the strength, at weight 1, add to the spread of the scores

# Unfamiliar texts, and recall targets

UNFAMILIAR_SHARE = 0.05  # of the out-of-fold rows that are marked: more catches more strangers, and costs reading
FAMILIAR_CLUSTERS, LEAST_CENTROID_TEXTS = 16, 5  # beside the classes. A centroid of fewer texts would give them away.
MOST_CENTROID_WEIGHTS = 1_000_000  # rare words against the size of a model
FAMILIAR_ROWS, FAMILIAR_CHARACTERS = 2000, 1_500_000  # that set the bar, or join as unlabelled: steadier, but slower
LENGTH_ALLOWANCE = 0.6  # of the usual fall in likeness that a short text is forgiven: more lets short strangers in
LIKENESS_WEIGHTS = 1.5, 4.0, 1.0  # of the words, the vector (times its usual likeness squared) and the known share
ODD_LENGTH = 7.0  # the likeness lost for each standard deviation of log length beyond the usual range
RECALL_ROWS = 150  # out of fold. While a class has fewer, the remaining folds are scored too, which takes time.

# Boilerplate

BOILERPLATE_TEXTS, BOILERPLATE_SHARE = 5, 0.01  # that must hold a line. Lower finds rarer forms, and stock phrases.
BOILERPLATE_CLASS_SHARE = 0.25  # of one class also does, so that the footer of a rare class is found
FORM_LETTER_WORDS = 7  # With fewer words beside its recurring lines, a text is a form letter with a name filled in.
ASKING_GAIN = 0.1  # Boilerplate that adds this much is a leak or the evidence itself, so training asks which.
GAIN_FOLDS, GAIN_ROWS, GAIN_CHARACTERS = 3, 2000, 2_000_000  # to measure that on: a surer figure against time

# Folds

FOLDS = 8  # of the training rows, beside the held-out ones: more are closer to the finished model, and take longer
TUNING_ROWS, TUNING_WORDS = 1000, 150_000  # Folds join the held-out rows until there are either: steadier, but slower.
COSTLY_TUNING_ROWS = 200  # the same with networks, which cannot judge those folds, or with a teacher to ask
ENCODER_TUNING_WORDS = 20_000  # the same where the frozen encoder must read each size of quotes

# The linear scorers

PENALTY = 3.0  # on the squared weights: more is steadier, and less follows rare words
LEAST_FEATURE_TEXTS = 2  # What stands in one text cannot be learned from, and is often a name.
MOST_FEATURES, MOST_FEATURE_WEIGHTS = 300_000, 8_000_000  # accuracy against the size of a model
LEAST_LEANING = 0.2  # the weight that a feature keeps if it goes with no label
ENGLISH_SHARE = 0.5  # of the words, which the English vectors must know, or a multilingual encoder reads instead
ENCODER_TRIAL_ROWS, ENCODER_TRIAL_WORDS = 1000, 75_000  # labelled. One core reads that much in about six seconds.
ESTIMATE_ROWS, ESTIMATE_WORDS = 800, 30_000  # on which `train` tries it otherwise: a better estimate against time
CLEARLY = 2.0  # standard errors, by which few rows must speak against guesses or the encoder: steadier, but deafer
WORTH_ENCODER = 0.01  # the quality that its slow answers must be worth
SCREEN_LOSS = 0.0003  # the quality that may be lost where the n-grams decide without it: speed against accuracy
LEAST_SPARED = 1 / 3  # of the texts, that they must then settle. For less, a second set of n-grams is not kept.

# Descriptions, self-training and teachers

MOST_GUESSED_ROWS, MOST_GUESSED_CHARACTERS, MOST_KERNEL_ROWS = 2500, 1_500_000, 4500  # better guesses against time
GUESSING_ROUNDS = 8  # More let labels travel further among like rows.
GUESS_SHARPNESS = 4.0  # turns estimates with a spread of 1 into logits that are a little surer than is true
FIRST_GUESS_SHARES = 0.1, 0.5  # of each round's estimates, from descriptions and from labels. Less drifts further.
NEIGHBOUR_WEIGHT, NEIGHBOUR_SHARPNESS = 6.0, 2.0  # of the encoder's likeness beside the n-grams', and how fast it falls
EVENING = 0.5  # from 0, at which small classes die out, to 1, at which a large one is shared out among them
UNLIKE_SHARE = 0.2  # of the rows, which are taken to be outside any one class: more is steadier
DESCRIPTION_WORTH = 20  # labelled rows of its class
HALF_KNOWN_SHARES = 30  # labelled rows, at which the guesses are held half way to their shares of the classes
TEACHER_PENALTY = 0.3  # in place of PENALTY. Unlike people's labels, a model's answers follow from the text.
LEAST_CHANCE = 1e-3  # A teacher's smaller probabilities differ by nothing that bears on the decision.
TEACHER_LEAD = 4.0  # of its best class over the second, on average, in the logits that the networks learn
TEACHER_DECISIVENESS = 4.0  # sharpens the whole text's chances when a stand-in's size is chosen
TEACHER_BREVITY = 0.3  # of PRICE, since agreeing with the teacher is the whole job
ASKED_WORDS, ASKED_SHARE = 500_000, 0.3  # the rows whose parts a teacher is asked about, and the size of their quotes

# Whether a job needs the networks

ROWS_TO_RULE_OUT = 750  # out-of-fold rows. Fewer can miss what the networks would find.
MOST_ORDER_GAIN = 0.04  # the share of the linear scorers' error that word order may be worth: speed against accuracy
MOST_CONTEXT_SIGNAL = 6.0  # standard errors. At a thousand rows, a lower signal is worth next to no accuracy.

# The networks


class Blend(NamedTuple):
    """What counts in a word's score, beside the gate with its weight of 1."""

    topic: float
    strength: float
    locality: float  # 0 ranks words across all texts, and 1 within each text.


class Pace(NamedTuple):
    """How one kind of players is best trained."""

    flipped_share: float = 0.25  # Rows whose generator is told the runner-up label, so that obeying it never pays.
    ramp: float = 0.0  # the share of the steps over which the learning rate rises
    memory: float = 0.1  # the share of the steps that the running average of the weights looks back over
    passes: float = 1.0  # as a multiple of the usual
    most_passes: float = math.inf
    fewest_steps: int = 450
    most_rows: int = 64  # in a step
    like_lengths: bool = False  # for encoders that pad each text to the longest
    introspection_steps: tuple[float, ...] = (1.0, 0.7, 0.4, 0.0)  # tried in turn until the flip test is passed
    longest_round: float = math.inf  # in steps, as is the next
    longest_warm_up: float = math.inf


GATE_ALONE = Blend(topic=0.0, strength=0.0, locality=0.4)
BLENDS = {"passage": Blend(2.0, 0.0, 0.7), "anywhere": Blend(0.35, 0.7, 0.4)}
POOREST = -0.5  # the lowest richness that counts, or a long text with little evidence would have its filler quoted
SHARED_PACE = Pace()
PRESENCE_PACE = Pace(flipped_share=0.0, passes=2.0)
PRETRAINED_PACE = Pace(ramp=0.06, most_passes=2, fewest_steps=300, most_rows=32)
PRETRAINED_PRESENCE_PACE = PRETRAINED_PACE._replace(flipped_share=0.0, most_passes=4)
PAPER_PACE = Pace(
    0.0, memory=0.05, like_lengths=True, introspection_steps=(1.0,), longest_round=1000, longest_warm_up=2000
)
LEARNING_RATE = 3e-3
PRETRAINED_RATE = 1 / 30  # of that, for a Hugging Face encoder: more makes it forget what it knew
MAX_GRADIENT_NORM = 2.0  # keeps one odd batch from undoing the others
DROPOUT, WORD_DROPOUT = 0.3, 0.1  # More memorise less, and learn more slowly.
MOMENTUM = 0.1  # of the running statistics that standardise word scores
CLASS_FLOOR = 0.01  # of the largest class's rows, added to each before it is weighted: a lone row must not swamp a step
WORST_SQUARED_ERROR = 4.0  # that counts in the generator's reward for a number
SPAN_DOUBT = 0.03  # Human spans are not taken as certain, or the scores would saturate and no reward could move them.
MARKED_SHARE = 0.25  # of a step's rows, drawn again from those with human spans
TOPIC_DECAY = 0.001  # keeps the topic model to what the evidence has in common
ASPECT_RIVALRY = 1.0  # of another aspect's lead on a word, which the topic model takes off: more keeps aspects apart
EASY_NEGATIVE_WEIGHT = 0.1  # in the topic model, of an unquoted clause in which the adversary finds nothing

# The game

MARGIN, HARD_MARGIN = 0.3, 0.5  # Eq. 9's h, for chances and for losses of 0 or 1
NOISE = 0.3  # on the scores of the two masks: more explores further, and blurs which word made the difference
REWARD_WEIGHT = 3.0  # of the generator's reward, against the full-text classifier's loss
EXPLORATION, BASELINE_BATCHES = 0.05, 200  # of the paper's policy, from the authors' code
TRAINING_KEEP = (250, 0.1), (1000, 0.2)  # by rows, under keep="auto". With few, spare room drifts to a second topic.
CLAUSES_FOR_A_CHOICE = 3  # that the usual text needs before passages or whole clauses are tried
CUT_COSTS = {"passage": 0.7, "anywhere": 0.3}  # whole clauses against exact words
PIECE_COSTS = {"passage": (0.33, 5.0), "anywhere": (0.03, 1.5)}  # for each word of the mean rationale, and at most
PASSAGE_LUCK = 5.0  # standard errors that a passage must have to spare, times the share of a text that a clause is
TIE = 0.4  # Checkpoints' losses within TIE / sqrt(held-out rows) differ by chance.

# The schedule

ROUNDS = 8  # or more, if the players limit their length. The held-out rows judge a checkpoint after each.
WARM_UP_SHARE = 0.25  # of the steps, in which the networks only classify whole texts. The probe gets as many.
PASSES, USUAL_PASS_STEPS = 4, 250  # for two classes, and up to that many steps a pass: quality against time
CLASS_POWER, ROW_POWER, LENGTH_POWER = 0.7, 0.3, 0.25  # how the passes follow each: far less than in proportion
CHEAP_WORDS = 1_500_000  # Many classes or few rows get more passes only until this many words have been read.
FEWEST_STEPS_IN_PASSES, FEWEST_STEPS_A_ROW = 25, 1.5  # what a tiny set gets in place of `Pace.fewest_steps`
STEP_ROWS, FEW_CLASSES = (32, 64), 4  # A step needs more rows to see more classes than this.
STEP_WORDS, FEWEST_STEP_ROWS = 5000, 8  # A step of long texts has fewer rows, as has one of a small set.
PROBE_WORDS, PROBE_ROWS, PROBE_STEPS = 300_000, 1000, 200  # a truer `complement_accuracy` against time

# The tuner: weights and calibration

LINEAR_SCALE = 8.0  # about what turns a regression's estimates into logits
USUAL_NETWORK_WEIGHT, USUAL_SKEW = 0.5, -0.4  # Neither kind of scorer fully makes up for rare classes.
PULL = 15.0  # in rows, towards the usual weights and a temperature of 1: steadier, but slower to follow the rows
SCALE_PULL = 0.1  # the same for the scale of the linear scorers alone, which differs widely from job to job
WEIGHT_BOUNDS = (0.0, 4.0), (0.0, 10.0), (-1.0, 1.0)
TEMPERATURES = 0.25, 10.0  # the range in which one is sought
UNEVEN = 1.5  # how many times as common as another a class must be, before the rarer is favoured
FAVOURS = tuple(step / 10 for step in range(11))  # macro-F1 against accuracy
HALF_TRUSTED_CLASS_ROWS = 100  # of a class, at which their labels count as much as their chances
HALF_TRUSTED_LABEL_ROWS = 40  # of a label, at which its bar is half way from the common one to its own
PRESENCE_BARS = 0.1, 0.7  # the range of probabilities from which a label may be found
OWN_SHIFT = 0.35  # how far a label's calibration is expected to lie from the common one
CONFIDENCE = 0.8  # of the bounds for review. A few hundred held-out rows leave little to decide under a stricter one.

# The tuner: ranking and size

LINEAR_SHARES = 0.25, 0.6, 1.0  # of a word's score, beside the networks'
CLEARLY_CLOSER = {True: 0.95, False: 0.7}  # how near the whole text a larger one must come: with keep="auto", or not
PRESENCE_LINEAR_SHARE = 0.3  # the same, with several labels
SPREADS = 1, 3, 8  # neighbours over which a word's evidence for a label may spread: phrases against keywords
WORTH_WORDS = 0.02  # of the quality. For less, whole clauses are not given up for single words.
NOTICED_CODE = 0.1  # of the quotes, from which the writer's own sentences are preferred
PROSE_WEIGHT = 2.0  # how strongly: more is plainer, and less accurate
WORTH_CODE = 0.02  # of the quality. Unless code is clearly worth more, prose is preferred.
MANY_SENTENCES = 5  # in the usual text, from which keep="auto" quotes whole ones
SENTENCE_POWER = 0.5  # of such a sentence's length, by which its evidence is divided: lower favours longer ones
OPENING = 1.0  # what a first sentence may get for being one, if that lowers the loss
EXCERPT_SHARE = 0.35  # of a text's sentences, from which the linear scorers also learn its label
BRIEF_WORDS, BRIEF_PIECES = 120, 8  # the most that keep="auto" asks anyone to read
SHARES = 0.04, 0.06, 0.08, 0.1, 0.125, 0.15, 0.18, 0.21, 0.25, 0.3, 0.35, 0.42, 0.5, 0.6, 0.7  # for keep="auto"
TRUSTED_ROWS = 200  # With fewer to tune on, quotes are longer, and are weighed more like whole texts.
KNEE_ROWS = 60, 200  # held out. Between these a passage's size moves from that of training to what they show.
LARGEST_KNEE = 0.5  # Past this, the rest of a text is too short to tell where its evidence ends.
LEAST_RATE = 1.25  # times an average word's evidence, that a passage's words must take from the rest: more is shorter
STEADY_MARGIN = 2.0  # times the rate at which the rest loses its tone, that they must also beat: more is shorter
CLEAR_BEND = 0.15  # of the evidence, by which the rest must sag under a straight fall for that rate to count in full
BEND_DOUBT = 0.015  # of the evidence, within which a passage's sizes are averaged: steadier against more exact
TONE_ALLOWANCE = 0.12  # of the words, times the tone in the rest, which hides a passage's end: recall against precision
PRICE = 0.7  # times the cubed share is the quality given for brevity: 1 point at a quarter, and 9 at a half
DOMINANT, RANKING_WEIGHT = 0.75, 2.0  # the share of one class from which the others' ranking counts, and how much
PAGE_WORDS, LENGTH_DISCOUNT = 100, 0.75  # Half a sentence is quicker to read than half a page, so its price is lower.
WEAK_EVIDENCE = 0.05  # the quantile of the texts' best scores that a second quote should be able to match
SIZE_TOLERANCE = 0.05  # of a size, within which another counts as meeting it
WIDE_SHARES = 0.25, 0.35, 0.5, 0.7  # what keep="auto" may widen a row to
FIRST_SIZES, WIDE_SIZES = (0.65, 0.8, 0.9), (2.0, 3.5)  # the same as multiples of a `keep` that is given
WIDER = 1.4, 5.0  # the least and the most times that a widened rationale may be as large as the first
WIDENING_BARS = 0.0, 0.6, 0.7, 0.8, 0.9, 0.95, 1.1  # the scores under which a row may be widened
WORTH_WIDENING = 0.002  # of the quality, since widening takes time and makes sizes uneven
MAX_FLIP_DROP = 0.03  # the accuracy that may hang on the told label: introspection against cherry-picking
