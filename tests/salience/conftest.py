import pytest

SUBJECTS = [
    ["ダムは洪水を防ぎます。", "堤防の工事が洪水で遅れました。", "ダムの水位と堤防を調べます。"],
    ["学校は給食を始めます。", "生徒の給食が教室に届きます。", "学校の教室に生徒がいます。"],
    ["バスは空港へ走ります。", "空港の路線で運賃が上がります。", "バスの運賃と路線を見直します。"],
]


@pytest.fixture(scope="session")
def meeting():
    """Three subjects, of 60 sentences each."""
    return [text for subject in SUBJECTS for text in subject * 20]
