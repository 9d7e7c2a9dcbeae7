"""The grammar's wordings. In each, `(a|b)` is a choice and `{name}` a slot.

`{me}` and `{my}` are the viewer, `{side}` is left or right, `{it}` an object with its article, `{noun}` one without,
and `{where}` its direction.
"""


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.strip().splitlines())


# Object and possessive forms.
VIEWERS = (
    *[("me", "my")] * 4,
    *[("you", "your")] * 2,
    ("us", "our"),
    ("the camera", "the camera's"),
    ("the viewer", "the viewer's"),
    ("the observer", "the observer's"),
)

# By kind of sector: `side` serves left and right, and `front-side` and `back-side` the four diagonals.
DIRECTIONS = {
    "front": _lines("""
        (|right |directly |just |straight )in front of {me}
        (|right |directly |out |up )in front
        (|straight |directly |dead |right |just |up )ahead(| of {me})
        (at|to|in|towards|on) (the|{my}) front
        (|right |directly )before ({me}|{my} eyes)
        (facing|opposite|across from|directly opposite) {me}
        (in the (centre|center|middle) of the view|front and (centre|center)|on the (front|far) wall|straight on)
    """),
    "back": _lines("""
        (|right |directly |just |straight |somewhere )behind {me}
        (|right |directly |just )behind
        (at|to|in|towards) (the|{my}) (back|rear)
        (behind {my} back|in back of {me}|in back|on the (back|rear) wall|at the back of the room)
    """),
    "side": _lines("""
        (on|to) (the|{my}) {side}
        (on|to|at) {my} {side}
        (|directly |just |off |over |far |immediately |right )(on|to) (the|{my}) {side}
        (on|to|at|along) (the|{my}) {side}(-hand| hand|) side(|| of the room| of {me})
        (to the |on the |just |directly |){side} of {me}
        (towards the {side}|on the far {side}|(against|on|along) the {side} wall|(by|at) {my} {side} (hand|elbow))
        (beside|next to) {me} on the {side}
    """),
    "front-side": _lines("""
        (at|to|on|in) (the|{my}) front(-| ){side}
        (at|to|on|in|towards) (the|{my}) ((front|forward)(-| ){side}|{side}(-| )front)(|| side| corner)
        (front(-| ){side}|diagonally ahead and {side}) of {me}
        (ahead|in front|ahead of {me}|in front of {me}|forward)( and|,| but|) (|slightly |a little |a bit |off |somewhat )(to|on) (the|{my}) {side}
        diagonally (ahead|in front|forward|in front of {me}) (to|on) the {side}
        ((slightly|a little|a bit) (to the |){side} of (centre|center|straight ahead)|between (the |)front and (the |){side})
        (to|on) (the|{my}) {side} and (|slightly |a bit )(ahead|in front|forward)
    """),
    "back-side": _lines("""
        (at|to|on|in) (the|{my}) (back|rear)(-| ){side}
        (at|to|on|in|towards) (the|{my}) ((back|rear)(-| ){side}|{side}(-| )(back|rear))(|| side| corner)
        ((back|rear)(-| ){side}|diagonally behind and {side}) of {me}
        (behind|behind {me}|back|at the back)( and|,| but|) (|slightly |a little |a bit |off |somewhat )(to|on) (the|{my}) {side}
        diagonally (behind|behind {me}|back) (to|on) the {side}
        (over|behind|just past) {my} {side} shoulder
        (to|on) (the|{my}) {side} and (|slightly |a bit )behind(| {me})
    """),
    "above": _lines("""
        (|right |directly |high |just |up )above(| {me}| {my} head)
        (|right |directly |high )overhead
        ((on|from|up on) the ceiling|over {my} head|up top|straight up|up high|at the zenith)
    """),
    "below": _lines("""
        (|right |directly |just |down )below(| {me})
        (|right |directly )(under|beneath|underneath) ({me}|{my} feet)
        ((at|below) {my} feet|underfoot|straight down|underneath|on the (floor|ground)(| below| beneath {me}| under {me}))
    """),
}
LABELS = {
    "front": "(front|front|ahead|forward|in front)",
    "back": "(back|behind|rear)",
    "side": "{side}(||| side)",
    "front-side": "(front(-| ){side}|ahead(-| ){side}|{side}(-| )front)",
    "back-side": "((back|rear|behind)(-| ){side}|{side}(-| )(back|rear))",
    "above": "(above|up|overhead|ceiling|top)",
    "below": "(below|down|floor|bottom|underfoot)",
}
TURNS = {
    "front": "(ahead|forward|straight ahead)",
    "back": "(back|behind {me}|backwards|over {my} shoulder)",
    "side": "(|to the |to {my} ){side}",
    "front-side": "(ahead and to the {side}|to the front(-| ){side}|slightly {side}|half {side})",
    "back-side": "(back and to the {side}|to the (back|rear)(-| ){side}|over {my} {side} shoulder)",
    "above": "(up|upwards|straight up)",
    "below": "(down|downwards|straight down)",
}
CLOCK = (
    "(at|at about|around|at {my}|at roughly) {hour} (o'clock|o'clock|oclock|o clock)",
    "at the {hour} o'clock position",
)
BEARINGS = ("(at|at about|at a bearing of|at longitude|at yaw) {bearing}( degrees|°| deg)",)
OFF_AXIS = ("(|at |about |roughly |at about ){angle}( degrees|°) (to the |to {my} |){side}",)

CLAUSES = _lines("""
    {it} {where}
    {it} {where}
    {it} {where}
    {where}(,|) {it}
    {it} (is|stands|sits|lies|hangs|waits|appears|rests|looms|is placed|is located|can be seen|is visible) {where}
    {it} (is|should be|goes|must be) {where}
    {it}(,| placed| standing| sitting| positioned| that is| located) {where}
    (there is|there's|i see|you see|we have|i have|you can see|you'll find|i want|i'd like) {it} {where}
    {where}(,|) (is|stands|sits|lies|hangs|there is|there's|you see|i can see|we find|you have) {it}
    (put|place|add|show|draw|give me|imagine|with) {it} {where}
    (somebody|someone|they|i|she|he|the movers) (left|has left|had left|put|parked) {it} {where}
    {it} (was|has been|got) left {where}
    (look|looking|glance|turn|turning|if you look|when i look|if i turn|as we turn) {turn}(, |, there is | and you see | to find | to see |, i see |, you'll see | and there's | reveals ){it}
    {it} (if you look|when i look|as you turn|when looking) {turn}
    ({it} is not|{it} isn't) {elsewhere}( but |, it is |; it's |, but rather |, it's actually ){where}
    {it} {where}(, not| and not| rather than| instead of) {elsewhere}
    (not|nothing) {elsewhere}(,|, but|;) {it} {where}
    {it} (at the|in the) {label} position
    (a|the) {label} {noun}
    the {label} (has|holds|shows|features) {it}
""")
CLAUSES_BY_SECTOR = {
    "front": _lines("""
        (i am|i'm|you are|you're|we are|the camera is|i stand|standing|i sit) (facing|looking at|in front of) {it}
        (i face|you face|we face|the camera faces|the camera points at|facing|looking at) {it}
    """),
    "back": _lines("""
        (|with ){my} back (to|is to|turned to|against|towards) {it}
        (turn around|turning around|if you turn around|when i turn round|spin around)(, |, there is | to see | and you find | and there's |, i see | and you will find ){it}
        (i face|facing|you look|i'm looking) away from {it}
    """),
    "above": ("(i am|i'm|you are|we stand|standing) (under|beneath|below) {it}",),
    "below": ("(i am standing|i'm standing|you stand|we stand|standing|i sit) on {it}",),
}
# Lists with no verbs, in which every item has the same form.
TERSE = ("{noun} {label}", "{noun} {where}", "{label}: {noun}", "{label}: {it}", "{noun}: {label}", "{noun} - {label}", "{noun} [{label}]", "{label} = {noun}", "{label} - {it}")  # fmt: skip

# Two objects in one clause. `{both}` is their plural, and `{other}` and `{there}` belong to the second.
SAME_DIRECTION = _lines("""
    {it} (and|plus|as well as|along with) {other}(| are|, both| both| are both|, together| stand) {where}
    {where}(,| are| there are| i see| stand|:) {it} and {other}
    {it} {where}(, with| with|, and| and) {other} (next to it|beside it|by it|there too|on the same side|alongside)
    {it} (next to|beside|near) {other}(,|) {where}
""")
OPPOSITE = _lines("""
    {it} (|is |stands ){where}(, with|, and| and|;| with) {other} (|is |stands |directly )(opposite|opposite it|across from it|facing it|on the opposite side|on the other side)
    {it} {where}(;|, and|.) (opposite it|across from it|on the other side|in the opposite direction)(,| is| stands) {other}
""")
ANY_PAIR = _lines("""
    {it} and {other}(,| are| stand|) {where} and {there}(,|) (respectively|respectively|in that order)
    {it} and {other}(,| are|) (to the|on the|at the) {label} and (|the ){other_label}(,|) respectively
    {it} and {other}(:|,|;) the (first|former) {where}(,| and) the (second|latter) {there}
""")
TWINS = _lines("""
    (two|2|a pair of|there are two) {both}(:|,| -|, with) one {where}(,| and|, and) (one|the other|another) {there}
    {it} {where}(,| and|, and) (another|another one|a second one|one more) {there}
    {both} (|both ){where} and {there}
""")
TWINS_TOGETHER = (
    "(two|2|a pair of|a couple of) {both} (|are |stand ){where}",
    "{where}(,| are| stand) (two|a pair of) {both}",
)
TWINS_FLANKING = _lines("""
    ({it}|one {noun}) (on|to|at) (either|each) side(|| of {me})
    (|two ){both} (on both sides(| of {me})|on either side(| of {me})|flanking {me}|(|to the |to {my} |on the )left and right)
    (i am|you are|i stand|standing) (between|flanked by) two {both}
""")
UNDIRECTED = ("{it} (somewhere|nearby|in the room|in the scene)", "(there is|with|including) {it}")

ABSENT = _lines("""
    (|but |there is |there's |with |definitely )no {noun}(|| at all| in sight| here| anywhere| please| {where})
    (without|don't add|do not include|leave out|there isn't|i don't want|i can't see|never show) ({it}|any {both})(|| {where})
    (nothing|nothing at all|only empty space|a bare wall|there is nothing|nothing else) {where}
""")
JOINTS = (", ", ", ", ", ", ". ", ". ", "; ", " and ", " and ", ", and ", " while ", ", with ", ", then ", ", but ", ", plus ")  # fmt: skip

PLACES = (
    "(room|living room|bedroom|office|kitchen|lounge|studio|hall|hallway|apartment|loft|library|classroom|attic|"
    "basement|hotel room|dining room|bathroom|lobby|gallery|workshop|study|den|nursery|space|interior|park|garden|"
    "courtyard|square|meadow|desert|valley|village|city|landscape|warehouse|scene|flat|waiting room|playroom)"
)
MOODS = (
    "(|||cozy |cosy |quiet |bright |sunny |dim |small |spacious |modern |minimalist |rustic |empty |old |tidy |messy |"
    "warm |peaceful |futuristic |snowy |foggy |abandoned |elegant |sunlit |dark |plain |calm )"
)
SETTINGS = (
    "(|||||| at night| at dawn| at sunset| at dusk| in winter| in the morning| in the rain| in soft light| at noon|"
    " with (white|grey|bare|pale|brick|blue) walls| with a (wooden|tiled|stone) floor| with high ceilings)"
)
STYLES = _lines("""
    (photorealistic|realistic|cinematic|highly detailed|4k|8k|hdr|ultra sharp|high quality|3d render|masterpiece)
    ((soft|warm|natural|dramatic|evening|studio) (lighting|light)|golden hour|wide angle|360 panorama|equirectangular)
    ((anime|watercolor|scandinavian|industrial|cartoon|art deco|low poly|oil painting) style|muted colours|cozy vibe)
    (everything (looks|feels) (just |)right|the (mood|light|timing) is right|right now|all right|that's right)
    ((nothing|nobody|no one) (is |)left|everyone has left|the guests left early|left untouched|left as it was)
    (please|thanks|keep it simple|nothing else|nothing in (it|there|here)|that is all|no people|back in the old days)
""")
