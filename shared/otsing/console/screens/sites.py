"""Sites: the seeds, and what each host has given."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from otsing.admin import seeds, settings, sites
from otsing.admin.consent import PAGE_LOSS, NeedsConsent
from otsing.console.context import (
    PAGE_SIZE,
    agreed,
    change_slowly,
    changed,
    console,
    edit_list,
    go,
    installation,
    refusal_told,
    settings_changed,
)
from otsing.console.paging import page_of
from otsing.model.wording import counted

blueprint = Blueprint("sites", __name__)


@blueprint.get("/sites")
def show() -> str:
    asked = request.args
    checks, seeds_after = sites.some_seeds(installation(), PAGE_SIZE, asked.get("seeds_after", ""))
    hosts, hosts_after = sites.some_hosts(
        installation(), PAGE_SIZE, asked.get("hosts_after", ""), asked.get("name", "")
    )
    return render_template(
        "sites.html", seeds=checks, seeds_after=seeds_after, hosts=hosts, hosts_after=hosts_after
    )


@blueprint.post("/sites")
def add() -> ResponseReturnValue:
    typed = request.form["addresses"].split()
    with refusal_told():
        sites.add_seeds(installation(), typed)
        changed(f"Added the seed{'s' * (len(typed) > 1)} {', '.join(typed)}")
        console().background.crawl()
        return go(".show")
    return show()


@blueprint.get("/sites/drop")
def confirm_drop() -> ResponseReturnValue:
    seed = request.args["seed"]
    with refusal_told():
        going = seeds.dropping(installation(), [seed])
        topic = PAGE_LOSS if going.pages else ""
        return render_template("drop_seed.html", seed=seed, going=going, topic=topic)
    return go(".show")


@blueprint.post("/sites/drop")
def drop() -> ResponseReturnValue:
    seed = request.form["seed"]
    with refusal_told():
        pages = seeds.dropping(installation(), [seed]).pages
        if pages and PAGE_LOSS not in agreed():  # it has become its host's last seed meanwhile
            raise NeedsConsent(PAGE_LOSS, f"{counted(pages, 'page')} would go with {seed}.")
        change_slowly(
            f"Dropped the seed {seed}",
            lambda target: seeds.drop(target, [seed]),
            f"It took {counted(pages, 'page')} with it." if pages else "No page was removed.",
        )
    return go(".show")


@blueprint.get("/site")
def site() -> str:
    summary = sites.summary(installation(), request.args["host"])
    own = (f"://{summary.name}/", f"://www.{summary.name}/")
    patterns = settings.saved(installation()).scope.exclude
    excluded = [each for each in patterns if any(start in each for start in own)]
    return render_template("site.html", site=summary, excluded=excluded, most=sites.MAX_COUNTED)


@blueprint.post("/site/again")
def crawl_again() -> ResponseReturnValue:
    host = request.form["host"]
    sites.crawl_again(installation(), host)
    changed(f"Asked for {host} to be crawled again")
    console().background.crawl()
    return go(".site", host=host)


@blueprint.get("/site/exclude")
def preview_exclusion() -> str:
    host, part = request.args["host"], request.args["part"]
    with refusal_told():
        going = sites.exclusion(installation(), host, part)
        return render_template(
            "exclusion.html",
            host=host,
            part=part,
            going=going,
            topic=PAGE_LOSS,  # this page is the question
            pages=page_of(going.pages),
            most=sites.MAX_COUNTED,
        )
    return site()


@blueprint.post("/site/exclude")
def exclude() -> ResponseReturnValue:
    patterns = request.form.getlist("pattern")
    with refusal_told():
        if edit_list("scope.exclude", lambda old: [*old, *(x for x in patterns if x not in old)]):
            settings_changed(f"Excluded {', '.join(patterns)}", "Its pages are being removed.")
    return go(".site", host=request.form["host"])


@blueprint.post("/site/include")
def include() -> ResponseReturnValue:
    pattern = request.form["pattern"]
    if edit_list("scope.exclude", lambda old: [each for each in old if each != pattern]):
        changed(f"Stopped excluding {pattern}", "Its pages are being fetched again.")
        console().background.crawl()
    return go(".site", host=request.form["host"])
