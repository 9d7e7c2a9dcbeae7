"""How people say where things are when they guide someone around a view. The notation is `phrasebook`'s."""

# ruff: noqa: E501

from panoctrl.language.markup import lines

# A move of the viewer's, which `{turn}` completes.
MOVE = lines("""
    (if|if|when|as|once|after) you (||now |just |then )(turn|turn|look|look|glance|pan|rotate|swing round|spin|move your (view|eyes|gaze)|turn your head|turn to look|keep turning|continue (turning|looking)|scan|peer|go)
    (||now |then |next, |first |please |ok |and )(turn|turn|look|look|glance|pan|rotate|spin|swivel|look around|turn around|look over|turn your (head|attention|body)|move the camera|shift your gaze|have a look|take a look|keep (turning|going|panning)|head|scan)
    (start by|begin by|try|by|after|on) (turning|looking|panning|glancing)
    (you (need to|want to|should|will want to|have to|can)|i want you to|i need you to|go ahead and) (turn|look|pan|rotate)
    (when i|if i|as i|as we|if we|i|we) (turn|look|glance|turned|looked|turn my head)
""")
HEDGE = "(a (little|bit|touch)|just a (little|bit)|slightly|a (little|bit) (more|further)|just a (little|bit) more|further|all the way|directly|straight|immediately|slowly|once more|again|over|sharply)"
# What comes before a thing that is come upon.
SEE = lines("""
    you (should|should|will|will|can|might|may|would|should now|will also|should just|should be able to|ought to) (see|see|see|find|notice|spot|make out|come across|catch sight of|get a (better |good |clear |)view of|have)
    (you'll|you'd|you're going to|you're gonna|u will|you|you|you now) (see|see|find|notice|spot)
    (there {is}|there {is}|there's|theres|there (should|will|would) be|there appears to be|there (was|were))
    (i|we) (see|can see|saw|notice|spot|noticed|find|can make out)
""")
SEEK = lines("""
    (|now |then |first |please |next |just )(find|find|locate|spot|look for|look at|search for|notice|note|see|observe|identify|pick out|check out|focus on|zoom in on|go to|go over to|head (for|to|towards)|walk (to|towards|up to|past)|move (to|towards)|point at|aim at|click on|stop at)
    (center|centre|fix|put|keep|set|focus|rest) (the camera|the view|your (view|vision|eyes|gaze|attention|sights)|the cursor) on
    (start|begin) (by (finding|locating|looking (at|for))|with|at|from)
    (you (want|need|are looking for|need to find|should be looking at|have to locate)|you're looking for|we are looking for|try to find|see if you can (find|spot)|i want you to find)
    (the (thing|object|one|item) (you want|you're looking for|to find) is|your (target|goal|landmark) is|what you need is)
    (look around|keep looking|turn|keep turning|scan the (room|area)|search|spin|rotate slowly|walk|go on) (until you (see|find|spot|reach|get to)|till you (see|find)|for|to find|and find|and you will see)
""")
# Steps and chatter that place nothing.
OPENERS = lines("""
    (ok|okay|so|okay so|alright|all right|right|well|now|um|uh|hmm|hey|good|great|next|first|first of all|finally|after that|from here|from there|to start|basically|i think|i guess|i believe|actually|so yeah|and then)(,|,|) {clause}
    (from where you (are|stand|start)|from (this|your) (spot|position|point of view)|without moving|before you move|if you look (closely|carefully|hard)|as you can see|when you (start|arrive|get there|come in)|once you're (there|inside)|at this point)(,|,|) {clause}
    (stay where you are|take a (step|few steps|breath)|look around|stand still|get your bearings|stop|zoom (in|out)|don't move|go inside|imagine you just (walked in|arrived))(,|.| and) {clause}
""")
CLOSERS = lines("""
    (,|.| and|, then| and then) (stop(| there)|go there|stay there|that's it|you're (there|done)|you are close|zoom in|look (closely|closer)|keep going|start from there|wait|take a step|go on from there)
    ( in your (field of (view|vision)|view|line of vision)| in (sight|view|the frame)| if you look (closely|carefully)| i think| or so it seems| as well| now| at this point| somewhere| you know| if that makes sense)
""")
# After a thing with no direction, a move says nothing of where that thing is.
MOVING_ON = "(,|| and| and|, then| and then|. now|. from there) (turn|look|go|pan|move|keep going) (left|right|to (the|your) (left|right)|around|up|down)(|| a bit| from there)"
# Of a spot that is no thing, so that the thing after it keeps its own direction.
OF_A_SPOT = (
    "((it|he|she|that|the (spot|target|place|point|answer)|what you (want|are looking for)|(sam|maria|waldo|tom|anna)) "
    "(is|is|will be|should be|is (hiding|hidden|located|waiting|standing)|can be found)|(look|look|go|move|search|point|aim|stop|click|stand|check|now look|if you look)) "
    "(||just |right |directly |a (bit|little) |slightly |somewhere )"
    "((to|on) the (left|right)(| side) of|(left|right) of|above|below|under|over|on|on top of|in|inside|next to|near|beside|behind|in front of|(at|on|in|near) the (top|bottom|middle|base|(top|bottom|upper|lower) (left|right)(| corner)) of)"
)

DIRECTED = lines("""
    {of_a_spot} {it} (|||that is |that's |which is ){where}
    {move} {turn}(,| and|.) {of_a_spot} {it}
    {move} {turn}( from there| a bit more| some more||)( and|,| until) (you|you'll|you will) (come to|reach|hit|get to|be looking at|see) {it}
    {move} {turn}(,|,|| and|, and|.) {see} {it}
    {move} {turn}(,|,|| and|, and|.) {see} {it}
    {move} {turn}(,|,|| and|, and|.) {see} {it}(|| {verbing}| {nowhere}|, {nowhere}| {verbing} {nowhere})
    {move} {turn}( and| and|,|, and|, then|.) {seek} {it}
    {move} {turn} (to (see|find|spot|face)|until you (see|find|reach)|at|towards|to|where there {is}|where you (will |can |)see|for|and there {is}) {it}
    {move} {turn}(,|| and) {see} (that |)(there {is} {it}|{it} {has} ({a_part}|(two|three|four|many) {parts})|{it} {is} {adjective})
    {see} {it} {where}
    {see} {it} (|{verbing} |{nowhere} |that {is} |located |just |somewhere ){where}
    {where}(,|) {see} {it}
    {where}(,|) {seek} {it}
    {seek} {it} {where}
    {seek} {it} (|{verbing} |that {is} |that's |which {is} |which (will|should) be |located |{nowhere} |you see |(that|which) you can see ){where}
    {seek} {it}(,|.|;| -) ({they} {is}|{they} (will|should) be|it's|{they} can be found|you'll find {them}) {where}
    {seek} {it} and (put|keep|place|have|get|position) {them} {where}
    (turn|move|rotate|stand|position yourself|spin|keep turning|orient yourself|turn around|line yourself up|adjust (the|your) view|face the other way|keep (rotating|turning|going) (left|right)|walk on|turn (left|right)) (so that|so|until|till|such that) {it} {is} {where}
    (turn (left|right|around)|go (in|on|forward|outside)|walk (ahead|on|a bit)|step (back|forward|inside)|look (up|down|around))(,| and|, and|.) {see} {it} {where}
    (make sure|check that|notice that|you should see that|you'll notice|remember|i know|note that|it looks like) {it} {is} {where}
    {it} (should|will|would|ought to|should now|will then) (be|appear|come into view|show up) {where}
    (with|keeping|having) {it} {where}
    (see|do you see|can you (see|find|spot)|you know|notice|got) {it} {where}(?|?|)
""")
UNDIRECTED = lines("""
    {of_a_spot} {it}
    ({of_a_spot}|from|starting (from|at)|once at|past|after) {it}{moving_on}
    {seek} {it}
    {seek} {it}(| {nowhere}| {verbing} {nowhere}|{moving_on})
    {see} {it}(|| {nowhere}| {verbing})
    ((go|walk|move|head|continue) (past|by|through|around|beyond|along|up|down|across|toward)|(look|pan) (past|through|along|across)) {it}
    (follow|pass|ignore|skip|use|cross|enter|leave) {it}
    (when|once|after|if) you (see|reach|get to|find|pass|have found) {it}
""")
LINKED = lines("""
    {link}(,|) ({see}|{seek}) {it}
    ({see}|{seek}) {it} (||{verbing} |that {is} |just ){link}
    (look|go|move|glance|pan|if you look) {link}(,| and|) {see} {it}
    {it} (should|will) be {link}
""")
# As `phrasebook.INTRODUCING`.
INTRODUCING = {
    "neither": ("({see}|{seek}) {it} (|||that {is} |{verbing} ){link} {other}", "{link} {other}(,|) {see} {it}"),
    "thing": (
        "{move} {turn}(,|| and) {see} {it}(|,) (||{verbing} |that {is} |just ){link} {other}",
        "{move} {turn}(,|| and) {link} {other}(,|) {see} {it}",
        "({see}|{seek}) {it} {where}(,|,|) (||{verbing} |{they} {is} ){link} {other}",
        "{where}(,|) ({see}|{seek}) {it} (||{verbing} |that {is} ){link} {other}",
        "{link} {other}(,|, and) {where}(,|) ({see}|{seek}) {it}",
    ),
    "landmark": (
        "({see}|{seek}) {it} (|||that {is} |{verbing} ){link} {other} (|||that is |which is ){there}",
        "(||look |if you look ){link} {other} (|||that is ){there}(,|) ({see}|{seek}) {it}",
    ),
}
TOGETHER = ("{move} {turn}(,|| and) {see} {all}", "{where}(,|) ({see}|{seek}) {all}", "({see}|{seek}) {all} {where}")
