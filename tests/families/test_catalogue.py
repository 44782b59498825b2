from catalogue import PAGE, current_page


def test_the_catalogue_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page(), "run: python tests/catalogue.py"
