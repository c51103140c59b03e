"""The words of a question that tell nothing about what is sought."""

import re

ENGLISH = frozenset(
    """
    what when where which who whom whose why how whether
    i me my we us our ours you your he him his she her it its they them their
    a an the this that these those some any such there here
    am is are was were be been being do does did doing have has had having
    can could will would should shall may might
    don doesn didn isn aren wasn weren haven hasn couldn wouldn shouldn won s t d m ll re ve
    about after as at before by for from in into of on to with
    and or but if so than then because while not no also just too very again yet
    """.split()
)

# Only characters that are seldom part of a longer word stand here alone.
CHINESE = re.compile(
    """
    [為为][什甚][麼么] | [什甚][麼么](?:時候|时候)? | 怎[麼么][樣样]?
    | 如何 | 是否 | 是不是 | 有[沒没]有 | 哪一?[個个裡里些次]? | [這这那]一?[個个些次]
    | [幫帮]?我[們们]? | 你[們们]? | 上次 | 之前 | 一下 | [請请][問问]
    | (?<!目)的 | 了(?!解) | [嗎吗呢吧]
    """,
    re.VERBOSE,
)
