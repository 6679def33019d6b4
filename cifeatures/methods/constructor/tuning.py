"""The tuned constants of the default search. Their values are not needed to follow it.

They were set on the suites of `benchmarks/search`, and checked on concepts and seeds that were
not used for that. Work is counted in operations on 64-bit words, of which one core does about ten
billion a second, so that a seed gives one result on any machine.
"""

# --- What is searched ---
MAX_ROWS = 50_000  # more rows than this change no decision, so the search samples them
MAX_BITS, MIN_ROWS = 400_000_000, 2_000  # a bit a row for each value: wider tables get fewer rows
# A large tree on a long table means a strong signal and a slow fitness. Then fewer rows will do.
MANY_NODES, ROWS_IF_MANY_NODES = 50, 20_000
MAX_CLASSES = 100  # rarer ones are pooled
MAX_LEVELS = 64  # a column with more values is tried only in the scorecard's residuals
MAX_COMPARED_PAIRS, N_COMPARISONS = 2_000, 24  # pairs of columns tried; kept, of each operator

# --- The description length, in bits ---
ENTRY_BITS = 2.0  # for having any feature: each bit halves the bound on a find by chance
SHAPE_BITS = 1.5  # saying which shape a condition has
MIXING_BITS = 1.5  # saying that a gate has both literals and larger parts
IF_THEN_ELSE_BITS = 4  # on top of SHAPE_BITS, since that shape is rare
SIZE_BITS_PER_DOUBLING = 1.5  # saying how many parts there are
NODE_BITS = 1.0  # saying whether a node is a leaf
CELL_BITS = 1.3  # what proposals expect a table's cell to cost
MAX_ORIGINAL_TESTS = 600  # that the tree may use beside the features
N_QUANTILES, QUANTILE_WORDS = 12, 50_000  # its finer thresholds: per column; words in all

# --- Variation ---
MUTATION_WEIGHTS = {  # each names a method of `mutation.Breeder`
    "add": 2,
    "build_up": 3,
    "factor": 1.2,
    "extend": 3,
    "refit": 4,
    "shrink": 2,
    "drop": 0.5,
    "merge": 1,
    "tidy": 0.6,
}
FAMILY_WEIGHTS = {"and": 2, "term": 1, "clause": 1, "parity": 4, "count": 4, "table": 3}
N_ATTEMPTS = 4  # mutations drawn before giving up on a parent
N_CONSIDERED = 12  # variations of one mutation, or parts of one gate
N_TRIED = 2  # new feature sets scored for one child
MAX_REFITS = 4  # rounds of relabelling a child's tables
MIXED_FAMILY_RATE = 0.6  # `build_up` draws its second part's family afresh
RESTART_RATE, RECAST_RATE = 0.4, 0.3  # `refit` starts from nothing; or else in another family
MEAN_START_RANK = 2.5  # of the proposal that `build_up` starts from
MAX_RECAST_TABLE = 6  # attributes
LITERAL_SITE_WEIGHT = 0.1  # how often a single test is mutated, against a larger part

# --- Effort ---
MIN_MAIN_EFFECTS = 0.05  # a table is a puzzle if a scorecard explains less than this share
FEW_VALUES = 16  # of a column in a puzzle
LIGHT_WORK = 0.01  # the share of the proposers' work for a table that is no puzzle
SAVING_FOR_FULL_EFFORT = 0.3  # a share of the bits of the tree that has no features
SLOW_PROPOSERS_EFFORT = 0.07  # the share of the effort from which the slower proposers run

# --- Stopping ---
NEGLIGIBLE = 0.005  # a share of the best fitness; a smaller gain does not renew the patience
SHORT_BITS_PER_ROW = 1 / 3  # by Occam's razor, what is exact and this short errs on few new rows
BITS_WORTH_FULL_PATIENCE = 600  # an exact description of fewer bits gets less patience
# Cap the total tree nodes when fitness is expensive. Good features shrink the trees, so the search
# goes on; where they stay large, it ends early.
MIN_NODE_BUDGET, NODES_PER_CHILD = 700_000, 700

# --- Proposers: beam search in one family ---
FAMILY_WORK, MIN_FAMILY_WORK = 4e6, 4e5  # for one size
MAX_BEAM_WIDTH, NEAR_BEAM_WIDTH = 32, 8  # from nothing; from a condition that is being refitted
MAX_ROWS_PER_SIDE = 2048  # of a target
N_PROPOSALS = 12
TERM_ERRORS = 0.1  # a term expects a tenth as many `no` rows as the target has on the whole
MAX_NEW_PARTS, MAX_TIDIED = 16, 10
TOLERATED_LOSS = 4.0  # bits that a new part may lose and still be extended

# --- Proposers: the first population ---
MAX_CLASSES_SEEDED = 4
N_PER_FAMILY = {"parity": 5, "count": 3, "and": 2, "table": 2}
N_STARTS, N_MIXED_STARTS = 7, 3
PARITY_WORK, PAIR_WORK, TABLE_WORK = 1e8, 2e11, 3e9  # for all the subsets of one size
ELIMINATION_BITS = range(15, 501)  # fewer two-valued attributes are searched exhaustively
ELIMINATION_STEPS = 200_000
LOOKAHEAD_WORK, LOOKAHEAD_NODES = 1e8, 1100  # for one node; in all

# --- Proposers: annealing ---
POOL_SIZE = 14  # attributes that the tables choose from
ANNEALING_ROWS_PER_SIDE, ANNEALING_STEPS = 200, 2000
TEMPERATURE = 3.0  # bits
NOISE_BITS_PER_CELL = 0.8  # what a cell saves on pure noise, and so what it is charged

# --- The scorecard's residuals ---
RESIDUAL_WORK, MAX_TESTS = 600_000_000, 600  # rows times pairs of tests, in one round; tests
N_PAIRS, N_ALIKE = 24, 6  # proposed in one round; of those, over the same columns
MAX_DEFICIT = 5  # a proposal whose gain is this many nats below its cost is dropped
MAX_FAILED_TESTS = 3  # then the round ends
MAX_INTERACTIONS = 20

# --- The result ---
READABLE_TESTS = 12  # a longer feature stays only if its tree beats the scorecard
MISLEADING_NATS, MISLEADING_NATS_PER_ROW = 3, 0.004  # see `result._misleads`
USEFUL_DISCOUNT = 0.5  # a column is useful if a tree would test it at this share of the usual cost
MIN_SHARE_TO_DROP = 0.15  # features that explain less than this are no reason to drop columns
MAX_PIECES, MAX_SHARED_PIECES = 6, 32  # listed as features too: for one target; for several
