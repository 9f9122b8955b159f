// What the tests do in the page. It uses only what a user can: the controls, the text and the pixels.
{
  const find = selector => document.querySelector(selector);
  const texts = selector => [...document.querySelectorAll(selector)].map(node => node.textContent);
  const lanes = () => texts("#names .name");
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

  const tip = () => find("#tip").textContent;

  /** Returns whether the page took the key for itself. */
  const press = (key, selector = "#scroller") =>
    !find(selector).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
  const tipAfter = key => (press(key), tip());

  const tipAt = x => {
    const { left, top } = surface.getBoundingClientRect();
    surface.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + FIRST_LANE_Y }));
    return tip();
  };
  const tipsAlongFirstLane = () => Array.from({ length: surface.width }, (_, x) => tipAt(x));

  const pixelsOf = name => {
    const pixels = new Uint32Array(context.getImageData(0, 0, surface.width, surface.height).data.buffer);
    const wanted = new Uint32Array(new Uint8Array(
      [...color(name).match(/\w\w/g).map(pair => parseInt(pair, 16)), 255]).buffer)[0];
    return pixels.filter(pixel => pixel === wanted).length;
  };
  const arrowPixels = () => pixelsOf("--arrow");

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
    const seen = { ...overview(), ...readColors() };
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
    seen.chosenFromRing = texts("#names .chosen .name");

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

  const readWaits = () => {
    filter('"reader"');
    const seen = { deadlocked: tipAfter("ArrowDown"), unwinding: tipAfter("n"), steppedBack: tipAfter("p") };
    seen.afterEscape = tipAfter("Escape");
    filter("sleep");
    seen.sleep = tipAfter("ArrowDown");
    filter('"late"');
    seen.timeout = tipAfter("ArrowDown");
    filter("");
    seen.downTheLanes = ["ArrowDown", "ArrowDown", "ArrowUp"].map(key => tipAfter(key).split("\n")[0]);
    [...document.querySelectorAll(".wait button")].find(button => button.textContent === "main").click();
    seen.fromTheGraph = tip();
    press("Escape");
    return seen;
  };

  const useFilter = () => {
    const seen = { pickedUnfiltered: (filter(""), pixelsOf("--picked")), byWorker: filter("worker-1") };
    seen.byWholeName = filter('"twin"');
    seen.byChannel = filter("Chan#1");
    seen.pickedFiltered = pixelsOf("--picked");
    seen.pickedStatus = find("#status").textContent;
    seen.pickedInMain = ["ArrowDown", "n", "p"].map(key => tipAfter(key).split("\n")[0]);
    find(".wait .primitive").click();
    seen.byClickedPrimitive = lanes();
    filter("");
    return seen;
  };

  const useZoom = () => {
    const seen = {};
    seen.zoomedFromControls = ["#order", "#axis", "#arrows", "#filter"].filter(control => {
      find("#fit").click();
      const before = stepsShown();
      press("+", control);
      return stepsShown() < before;
    });
    seen.menuLostItsArrows = press("ArrowDown", "#order");
    find("#fit").click();
    filter('"main"');
    const x = Math.round(surface.width * 0.1);
    seen.tipBeforeZoom = tipAt(x);
    press("+");
    press("+");
    seen.tipAfterZoom = tip();
    seen.tipOnPointingAgain = tipAt(x);
    surface.dispatchEvent(new PointerEvent("pointerleave"));
    filter("");
    return seen;
  };

  const readNames = () => {
    const cutOff = [...document.querySelectorAll("#names .name")].filter(name => name.scrollWidth > name.clientWidth);
    const seen = { cutOffNames: cutOff.map(name => name.textContent), figuresAtFirst: texts(".figure") };
    set("#order", "turn", "change");
    const turns = [...document.querySelectorAll("#names div")].map(name => name.title.match(/the longest (.*)/)[1]);
    return { ...seen, figures: texts(".figure"), longestTurns: turns };
  };

  const readColors = () => {
    const brightness = css => css.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + Number(part), 0) / 3;
    const body = getComputedStyle(document.body);
    return { paper: brightness(body.backgroundColor), ink: brightness(body.color), waitPixels: pixelsOf("--waiting") };
  };

  const controlsAndLanes = () => ({
    filterShown: find("#filter").value,
    orderShown: find("#order").value,
    axisShown: find("#axis").value,
    arrowsShown: find("#arrows").checked,
    status: find("#status").textContent,
    hasFigures: texts(".figure").length > 0,
    hasArrows: arrowPixels() > 0,
  });

  /** Uses everything, leaves for a page that goes straight back, and looks again. */
  window.workThroughSettlement = () => {
    if (window.name !== "") return { ...JSON.parse(window.name), afterBack: controlsAndLanes() };
    const seen = overview();
    set("#axis", "steps", "change");
    Object.assign(seen, readColors(), readWaits(), useFilter(), useZoom(), readNames());
    filter("worker");
    find("#arrows").click();
    if (errors.length > 0) return seen;
    window.name = JSON.stringify(seen);
    location.assign("away.html");
    return undefined;
  };

  /** A scenario that returns nothing has left the page, and is played again when that comes back. */
  window.play = scenario => addEventListener("pageshow", () => setTimeout(() => {
    let seen = {};
    try {
      seen = scenario();
    } catch (error) {
      errors.push(`${error}\n${error.stack}`);
    }
    if (seen) console.log(`result<${encodeURIComponent(JSON.stringify({ ...seen, errors }))}>`);
  }));
}
