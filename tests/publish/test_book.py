import signal
import subprocess
import time


def test_a_book_is_built_once_and_withdrawn_when_a_chapter_fails(tiny_book):
    tiny_book.write("body", last_cell="print(6 * 7)")
    first = tiny_book.build()
    assert first.returncode == 0, first.stderr
    assert tiny_book.pages() == ["body", "findings"]
    html = tiny_book.root / "_build" / "html"
    assert ">42\n" in (html / "chapters" / "body.html").read_text()
    assert str(tiny_book.root) not in (html / "_sources" / "chapters" / "body.ipynb").read_text()

    assert "Nothing has changed" in tiny_book.build().stdout

    tiny_book.write("body", last_cell="print(7 * 7)")
    assert "running findings" not in tiny_book.build().stdout
    assert tiny_book.pages() == ["body", "findings"]
    assert ">49\n" in (html / "chapters" / "body.html").read_text()

    tiny_book.write("body", last_cell="1 / 0")
    failed = tiny_book.build()
    assert failed.returncode == 1
    assert "Chapter body failed in cell 4:\n    1 / 0\nZeroDivisionError" in failed.stderr
    assert tiny_book.pages() == []
    assert "ZeroDivisionError" in (html / "index.html").read_text()
    assert not (tiny_book.root / "_build" / "executed" / "body.ipynb").exists()


def test_a_warning_from_the_renderer_fails_the_build(tiny_book):
    (tiny_book.root / "_toc.yml").write_text("format: jb-book\nroot: book/page")
    (tiny_book.root / "book" / "page.md").write_text("# Page\n\n{doc}`nowhere`")
    failed = tiny_book.build()
    assert failed.returncode == 1
    assert "nowhere" in failed.stderr
    assert not (tiny_book.root / "_build" / "html" / "book").exists()


def test_an_interrupted_chapter_fails_the_build_and_names_its_cell(tiny_book):
    started = tiny_book.root / "started"
    tiny_book.write("body", f"import time; open({str(started)!r}, 'w').close(); time.sleep(90)")
    as_background_job = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *tiny_book.command()]
    with subprocess.Popen(as_background_job, stderr=subprocess.PIPE, text=True) as build:
        while not started.exists() and build.poll() is None:
            time.sleep(0.05)
        build.send_signal(signal.SIGTERM)
        _, message = build.communicate(timeout=120)
    assert build.returncode == 1
    assert "Interrupted: body in cell 4" in message
    assert tiny_book.pages() == []


def test_a_misspelt_parameter_lists_the_valid_ones(tiny_book):
    failed = tiny_book.build("--parameters", "sede=1")
    assert failed.returncode == 1
    assert "Unknown parameter: sede. The valid ones are: seed, studies." in failed.stderr
