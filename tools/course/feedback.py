"""A student's feedback page. It has no script, and needs no network."""

from html import escape

from tools.course.marking import Result

STYLE = """
:root { color-scheme: light dark }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 50rem; margin: auto; padding: 1rem }
table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid #8888; padding: 0.4rem; text-align: left }
td { vertical-align: top; overflow-wrap: break-word }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #8882; padding: 0.6rem }
"""


def page(student: str, assignment: str, result: Result) -> str:
    title = escape(f"{assignment}: {student}")
    parts = [
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{STYLE}</style><h1>{title}</h1>",
        f"<h2>Code: {result.marks:g} out of {result.out_of:g}</h2>",
    ]
    if result.status != "graded":
        parts.append(f"<p>The submission is {escape(result.status)}.</p>")
    parts.append("<table><tr><th>Test<th>What it tries<th>Result<th>Marks</tr>")
    for test in result.tests:
        marks = f"{test.marks:g}/{test.out_of:g}"
        row = test.name, test.description, test.status, marks
        parts.append("<tr>" + "".join(f"<td>{escape(text)}" for text in row) + "</tr>")
    parts.append("</table>")
    if result.problems:
        parts.append("<h2>What went wrong in your cells and the visible checks</h2>")
        parts.append("<p>These cost no marks in themselves, but may explain a loss.</p>")
    for name, outcome in result.problems:
        parts.append(f"<h3>{escape(name)}: {outcome.status}</h3>")
        if outcome.message:
            parts.append(f"<pre>{escape(outcome.message)}</pre>")
    parts.append("<h2>Written answers</h2><p>Your instructor marks these separately.</p>")
    for written in result.written:
        absent = "Not answered." if written.found else "The answer's cell was not found."
        parts.append(f"<h3>{escape(written.name)}, out of {written.out_of:g}</h3>")
        parts.append(f"<pre>{escape(written.answer or absent)}</pre>")
    return "\n".join([*parts, "</html>\n"])
