from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.text_field = [], None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({})
        elif tag == "textarea":
            self.text_field = given["name"]
        elif tag == "input" and given.get("name") and self.forms:
            is_choice = given.get("type") in ("checkbox", "radio")
            if given.get("type") != "file" and (not is_choice or "checked" in given):
                self.forms[-1][given["name"]] = given.get("value") or ""

    def handle_data(self, data):
        if self.text_field:
            self.forms[-1][self.text_field] = data

    def handle_endtag(self, tag):
        if self.text_field:
            self.forms[-1].setdefault(self.text_field, "")
        self.text_field = None


def fields_of(response):
    """Return what a browser would send for the largest form of a page."""
    parser = _Forms()
    parser.feed(response.text)
    return max(parser.forms, key=len)
