// MathJax sets an inline formula on one line, however narrow the page. Cut the long ones into
// parts that wrap, as TeX does: after a relation if possible, and after any operator if not.
(() => {
  const LONG_IN_EM = 9;
  // MathJax records the gap before each symbol: 4 after a relation, 3 after a plus, 2 after a comma.
  const gapBefore = (symbol) => Number(symbol.getAttribute("space"));
  const isOperator = (symbol) => symbol.matches("mjx-mo, mjx-mspace, mjx-mstyle");
  const followsRelation = (before, symbol) => isOperator(before) && gapBefore(symbol) >= 4;
  const followsOperator = (before, symbol) => isOperator(before) && gapBefore(symbol) >= 2;

  function group(parent, className, startsGroup) {
    const groups = [];
    let before;
    for (const symbol of [...parent.children]) {
      if (!before || startsGroup(before, symbol)) {
        groups.push(Object.assign(document.createElement("span"), { className }));
      }
      groups.at(-1).append(symbol);
      before = symbol;
    }
    const gap = () => Object.assign(document.createElement("span"), { className: "formula-gap" });
    parent.append(...groups.flatMap((part, index) => (index ? [gap(), part] : [part])));
    return groups;
  }

  function isLong(formula) {
    // Some browsers give no width to what is folded away.
    const width = formula.offsetWidth || Infinity;
    return width > LONG_IN_EM * parseFloat(getComputedStyle(formula).fontSize);
  }

  function wrapFormulas() {
    const formulas = document.querySelectorAll("span.math:not(.wraps) mjx-math");
    for (const formula of [...formulas].filter(isLong)) {
      formula.closest("span.math").classList.add("wraps");
      for (const side of group(formula, "formula-side", followsRelation)) {
        group(side, "formula-term", followsOperator);
      }
    }
  }

  // A browser may break the line after any formula, and leave its full stop alone on the next.
  function keepPunctuation() {
    for (const formula of document.querySelectorAll("article span.math")) {
      const text = formula.nextSibling;
      const marks = text?.nodeValue?.match(/^(?:’s|[.,;:?!)”-])+/)?.[0];
      if (!marks) continue;
      const both = Object.assign(document.createElement("span"), { className: "unbroken" });
      formula.replaceWith(both);
      both.append(formula, marks);
      text.nodeValue = text.nodeValue.slice(marks.length);
    }
  }

  keepPunctuation();
  document.addEventListener("typeset", wrapFormulas);
  // Deferred scripts run in order, and MathJax's may come after this one.
  document.addEventListener("DOMContentLoaded", async () => {
    await window.MathJax?.startup?.promise;
    document.dispatchEvent(new Event("typeset"));
  });
})();
