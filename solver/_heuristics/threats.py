"""`threats`: the empty cells that would complete a line. The lower ones count for more."""

from cnsolve._heuristics.heuristic import Heuristic, ThreatRule, Weights

THREATS = Heuristic("threats", lambda _: Weights(threat_rule=ThreatRule.BY_DROPS))
