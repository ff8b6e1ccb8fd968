// A game and its variations. A node's first child continues its line; the others branch off.

export class Node {
  children = [];

  constructor(position, parent = null) {
    this.position = position;
    this.parent = parent;
    const { width, height, connect } = position.geometry;
    /** The same for the same moves on the same board, in any tree. */
    this.key = `${width}x${height}c${connect}:${position.moves}`;
  }

  /** The node after this move, which is added if it is new. */
  after(column) {
    const known = this.children.find((child) => child.position.moves.at(-1) === column);
    if (known) return known;
    this.children.push(new Node(this.position.play(column), this));
    return this.children.at(-1);
  }

  /** The nodes from the empty board to this one, so that each is at the index of its ply. */
  get path() {
    const nodes = [];
    for (let node = this; node; node = node.parent) nodes.push(node);
    return nodes.reverse();
  }

  /** The last node of this one's line. */
  get end() {
    return this.children[0]?.end ?? this;
  }

  get startsVariation() {
    return Boolean(this.parent) && this.parent.children[0] !== this;
  }

  /** This node's line, and then each variation below it: `{ nodes, depth }`. */
  lines(depth = 0) {
    const nodes = this.end.path.slice(this.position.ply);
    const branches = nodes.flatMap((node) => node.children.slice(1));
    return [{ nodes, depth }, ...branches.flatMap((branch) => branch.lines(depth + 1))];
  }

  moveToFront() {
    this.remove();
    this.parent.children.unshift(this);
  }

  remove() {
    this.parent.children.splice(this.parent.children.indexOf(this), 1);
  }
}
