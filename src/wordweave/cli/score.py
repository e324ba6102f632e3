from json import dumps

from wordweave.cli.options import Encoding, FileName, GoldBase, Json
from wordweave.errors import InputError


def score(
    gold: FileName,
    predicted: FileName,
    /,
    *,
    gold_base: GoldBase = None,
    json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Compare links with gold links: AER, precision, recall and F1, in percent.

    Example: wordweave align gold.tsv | wordweave score gold.tsv -

    Args:
        gold: Lines of links such as 0-0 1p2, alone or after two columns of text; or NAACL's form.
        predicted: A line of links for each pair, counted from 0, or - for standard input.
    """
    from wordweave import alignment
    from wordweave.formats import read_gold, read_links

    pairs, links = read_gold(gold, gold_base, encoding), list(read_links(predicted, encoding))
    try:
        result = alignment.score(pairs, links)
    except InputError as error:
        raise InputError(f"{predicted} against {gold}: {error}") from None
    print(dumps(result.to_dict()) if json else result)
