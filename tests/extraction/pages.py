"""Small pages to extract from."""

URL = "http://news.test/story"
TITLE = "Port Alder opens its new pier"
PARAGRAPHS = [
    "The new pier at Port Alder opened on Tuesday, two years after work began on the eastern shore.",
    "Harbour officials expect traffic to grow by a fifth, and say that a rail link will follow in spring.",
    "Fishing crews, who fought the plan at first, have been promised berths of their own.",
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
TEXT = "\n".join(PARAGRAPHS)
BLURB = "Officials gave their reasons at a meeting, and residents had much to say about them."


def links(count, shape="<li><a href='/{0}'>Council votes on plan number {0}</a> 2024-03-01</li>"):
    return "<div>" + "".join(shape.format(number) for number in range(count)) + "</div>"


def page(content, head="", title=TITLE):
    return (
        f"<html><head><title>{title} - Seawire</title>{head}</head><body>"
        "<nav><a href='/'>Home</a> <a href='/w'>World</a></nav>"
        f"<h1>{title}</h1>{content}<div>Copyright 2024 Seawire, all rights reserved.</div></body></html>"
    )


ZH_TITLE = "青岚港新码头今天正式启用"
ZH_PARAGRAPHS = [
    "青岚港新码头今天正式启用，首艘货轮于上午九时靠岸，卸下八百个集装箱。",
    "港务局介绍，二期工程明年开工，建成后可停靠十万吨级货轮。",
]
ZH_BODY = "".join(f"<p>{paragraph}</p>" for paragraph in ZH_PARAGRAPHS)
ZH_TEXT = "\n".join(ZH_PARAGRAPHS)
ZH_BLURB = "我每天都从码头路过，以前总是堵车，现在终于好走了，希望公交车也能早点开过来。"


def zh_page(content, head="", top=""):
    return f"<html><head><title>{ZH_TITLE}_海风网</title>{head}</head><body>{top}<h1>{ZH_TITLE}</h1>{content}</body></html>"
