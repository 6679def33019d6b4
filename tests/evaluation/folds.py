from cifeatures.evaluation.comparison import Evaluation, compare_by_fold


def cross_validate(method, X, y, n_folds=10, **options):
    return Evaluation(list(compare_by_fold(method, X, y, n_folds, **options)))
