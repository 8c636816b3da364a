def test_a_reader_picks_a_type_and_then_a_person(page, html):
    page.goto((html / "chapters" / "player_types.html").as_uri())
    explorer = page.locator("#type-explorer")
    chosen, note = explorer.locator(".chosen"), explorer.locator("p")
    first_type = chosen.get_attribute("d")

    explorer.locator("[name=view]").select_option(label="The authors' six")
    explorer.locator("[name=type]").select_option(index=3)
    other_type = chosen.get_attribute("d")
    assert other_type != first_type
    assert explorer.locator(".member").count() > 0
    assert explorer.locator(".motive").count() == 0

    explorer.get_by_role("button", name="Next person").click()
    assert chosen.get_attribute("d") != other_type
    assert note.inner_text().startswith("Person")
    assert explorer.locator(".motive title").first.text_content().startswith("Round 1: ")
    assert explorer.locator("[name=type] option:checked").inner_text() in note.inner_text()
