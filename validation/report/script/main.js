// Draws what the page has data for.

drawPhysics(runsOf("score"), runsOf("pairing")[0]?.data);
drawTimings(runsOf("timing"));
runsOf("display").forEach(drawDisplay);
document.body.dataset.drawn = "true";
