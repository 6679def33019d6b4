"""Which of the pool's clauses each related task uses, and which of them FLIP has found."""

from cifeatures.lessons.transfer import Transfer, failure_text


def pool_table(result: Transfer, n_shown: int) -> str:
    *others, _ = result.tasks
    kinds = ["shown" if i < n_shown else "hidden" for i in range(len(others))] + ["new"]
    titles = [f"task {i + 1}" for i in range(len(others))] + ["new task"]
    head = "".join(f'<th class="{k}">{title}</th>' for k, title in zip(kinds, titles, strict=True))
    rows = [f"<th>Building block</th>{head}<th>Found as a feature</th>"]
    for clause in dict.fromkeys(clause for task in result.tasks for clause in task):
        cells = "".join(
            f'<td class="{kind}">{"●" * (clause in task)}</td>'
            for kind, task in zip(kinds, result.tasks, strict=True)
        )
        found = '<td class="found">✓</td>' if clause in result.found[n_shown] else "<td></td>"
        rows.append(f"<th>{failure_text(clause)}</th>{cells}{found}")
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="ci-scroll"><table class="pool">{body}</table></div>'
