// What TracePageTest does in the page. It uses only what a user can: the controls, the text and the pixels.
{
  const find = selector => document.querySelector(selector);
  const texts = selector => [...document.querySelectorAll(selector)].map(node => node.textContent);
  const lanes = () => texts("#names div");
  const surface = find("#lanes"), context = surface.getContext("2d");
  const FIRST_LANE_Y = 24 + 8; // within the bar, above its label

  const set = (selector, value, event) => {
    find(selector).value = value;
    find(selector).dispatchEvent(new Event(event));
  };
  const filter = text => (set("#filter", text, "input"), lanes());
  const steps = () => find("#status").textContent.match(/steps (\d+) to (\d+)/).slice(1).map(Number);
  const stepsShown = () => steps()[1] - steps()[0];
  const hex = bytes => "#" + [...bytes].slice(0, 3).map(byte => byte.toString(16).padStart(2, "0")).join("");
  const color = name => getComputedStyle(document.documentElement).getPropertyValue(name);

  const tipsAlongFirstLane = () => Array.from({ length: surface.width }, (_, x) => {
    const { left, top } = surface.getBoundingClientRect();
    surface.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + FIRST_LANE_Y }));
    return find("#tip").textContent;
  });

  const arrowPixels = () => {
    const pixels = new Uint32Array(context.getImageData(0, 0, surface.width, surface.height).data.buffer);
    const wanted = new Uint32Array(new Uint8Array(
      [...color("--arrow").match(/\w\w/g).map(pair => parseInt(pair, 16)), 255]).buffer)[0];
    return pixels.filter(pixel => pixel === wanted).length;
  };

  window.overview = () => ({
    title: document.title,
    headline: find("h1").textContent,
    facts: find("#facts").textContent,
    ring: texts("svg.cycle g title"),
    ringArrows: texts("svg.cycle .head").length,
    waits: texts(".wait"),
    lanes: lanes(),
  });

  window.exploreDinner = () => {
    const seen = overview();
    set("#axis", "steps", "change");
    find("#fit").click();
    seen.arrowPixels = arrowPixels();
    find("#arrows").click();
    seen.arrowPixelsWhenOff = arrowPixels();

    const tips = tipsAlongFirstLane();
    seen.tips = [...new Set(tips)];
    const x = tips.findIndex(tip => tip.includes("in a cycle")) + 2;
    seen.colorOfCycleWait = hex(context.getImageData(x, FIRST_LANE_Y, 1, 1).data);
    seen.colorInLegend = color("--trouble");

    seen.filteredByTask = filter("SOPHER-3");
    seen.filteredByPrimitive = filter("fork-2");
    seen.filteredToNothing = filter("no such thing");
    find("svg.cycle .task").dispatchEvent(new MouseEvent("click"));
    seen.chosenFromRing = texts("#names .chosen");

    seen.wholeLength = stepsShown();
    find("#zoom-in").click();
    surface.dispatchEvent(new WheelEvent("wheel", { ctrlKey: true, deltaY: -140, clientX: innerWidth - 300 }));
    [seen.zoomedStart, seen.zoomedLength] = [steps()[0], stepsShown()];
    surface.dispatchEvent(new PointerEvent("pointerdown", { clientX: 900 }));
    dispatchEvent(new PointerEvent("pointermove", { clientX: 700 }));
    dispatchEvent(new PointerEvent("pointerup"));
    seen.pannedStart = steps()[0];
    find("#fit").click();
    seen.fittedLength = stepsShown();
    return seen;
  };

  window.lookForMarkup = () => {
    set("#axis", "steps", "change");
    const tips = [...new Set(tipsAlongFirstLane())];
    return { ...overview(), tips, smuggledElements: texts("b, img").length };
  };

  window.browseLargeTrace = () => {
    const seen = { ...overview(), elements: texts("*").length };
    find("#scroller").scrollTop = 1e9;
    find("#scroller").dispatchEvent(new Event("scroll"));
    seen.lastLanes = lanes();
    seen.filtered = filter("worker-9999");

    filter("ping");
    set("#axis", "steps", "change");
    seen.shapesPerFrame = 0;
    for (const name of ["fillRect", "fillText", "fill", "stroke"]) {
      context[name] = (...args) => (seen.shapesPerFrame++, CanvasRenderingContext2D.prototype[name].apply(context, args));
    }
    find("#fit").click();
    const crowded = { shapesPerFrame: seen.shapesPerFrame, crowdedStatus: find("#status").textContent };
    for (let i = 0; i < 10; i++) find("#zoom-in").click();
    return { ...seen, ...crowded, arrowPixelsZoomedIn: arrowPixels() };
  };

  window.play = scenario => {
    let seen = {};
    try {
      seen = scenario();
    } catch (error) {
      errors.push(error.stack);
    }
    document.body.dataset.result = encodeURIComponent(JSON.stringify({ ...seen, errors }));
  };
}
