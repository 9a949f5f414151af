"""PAN's files and Word documents, with invented texts."""

import io
import json

import docx


def problem(known, unknown=None, *, at="", has_fandoms=True):
    """`known` has each candidate's texts with their fandoms, and `unknown` each text's true author."""
    files, fandoms, truth = {}, [], []
    for number, texts in enumerate(known, 1):
        for index, (text, fandom) in enumerate(texts.items(), 1):
            author, name = f"candidate{number:05}", f"known{index:05}"
            files[f"{author}/{name}.txt"] = text
            fandoms.append({"true-author": author, "known-text": name, "fandom": fandom})
    for index, (text, number) in enumerate((unknown or {}).items(), 1):
        files[f"unknown/unknown{index:05}.txt"] = text
        if number is not None:
            author = number if isinstance(number, str) else f"candidate{number:05}"
            truth.append({"unknown-text": f"unknown{index:05}.txt", "true-author": author})
    authors = [{"author-name": f"candidate{number + 1:05}"} for number in range(len(known))]
    files["problem-info.json"] = json.dumps({"unknown-folder": "unknown", "candidate-authors": authors})
    if truth:
        files["ground-truth.json"] = json.dumps({"ground_truth": truth})
    if has_fandoms:
        files["fandom-info.json"] = json.dumps(fandoms)
    return under(at, files)


def under(folder, files):
    return {f"{folder}/{name}".lstrip("/"): content for name, content in files.items()}


def json_lines(*objects):
    return "".join(json.dumps(one) + "\n" for one in objects)


def word_document(*paragraphs, edit=None):
    """Each first word is split over two runs."""
    document, saved = docx.Document(), io.BytesIO()
    for text in paragraphs:
        paragraph = document.add_paragraph(text[:2])
        paragraph.add_run(text[2:]).italic = True
    if edit:
        edit(document)
    document.save(saved)
    return saved.getvalue()
