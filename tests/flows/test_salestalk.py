import base64
import json
import re
from pathlib import Path

from tests.builders import command, is_judge, judge, models_at
from tests.conftest import ROOT
from tests.loopback import Loopback


def test_salestalk_gives_the_published_counts_and_shows_no_model_the_purchase_or_a_rating(public_data):
    example = (
        (ROOT / "examples" / "salestalk-ja.toml").read_text().replace("../../shared/data", str(public_data))
    ).partition("[simulators")[0]
    with Loopback(lambda body: judge(body) if is_judge(body) else "少し考えてみます。") as server:
        Path("walkaway.toml").write_text(example + models_at(server, '[simulators."現行の顧客"]'))
        result = command("audit", "--json").json
    outcomes = [
        result["conversations"][group] + sum(found[group] for found in result["exclusions"])
        for group in ("buyers", "non_buyers")
    ]
    assert outcomes == [47, 62]

    records = map(json.loads, next((public_data / "salestalk-ja").glob("*.json")).read_text().splitlines())
    ratings = [
        rating
        for record in records
        for rating in record["user_dialogue_evals"]
        + [r for u in record["utterances"] for r in u["user_utterance_evals"]]
    ]
    secrets = {rating[key] for rating in ratings for key in ("label", "raw_question")}
    sent = json.dumps(server.requests, ensure_ascii=False)
    assert "イヤホン" in sent
    assert [
        secret for secret in [*secrets, "以下の商品を購入しました", "影響を与えた"] if secret in sent
    ] == []
    page = Path(result["report"]).read_text()
    assert "少し考えてみます。" in page
    # As text, so that the browser's fonts draw it.
    assert any(
        ">現行の顧客</text>" in base64.b64decode(svg).decode() for svg in re.findall('base64,([^"]+)', page)
    )
