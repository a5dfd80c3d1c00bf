import type { Turn } from "./contract.ts";

const MAX_CHILDREN = 32;

interface Leaf {
  parent: Branch | undefined;
  turn: Turn;
}

interface Branch {
  parent: Branch | undefined;
  children: (Leaf | Branch)[];
  /** For each child, the greatest seq at or under it. */
  maxSeqs: number[];
}

/**
 * The turns of a transcript, in a B-tree that keeps them in display order. An upsert may change a seq without moving
 * its turn, so the list is not sorted and a binary search would go wrong. Branches know the greatest seq of each child,
 * which finds "the first turn with a greater seq" in any list.
 */
export class TurnIndex {
  readonly #leaves = new Map<string, Leaf>();
  #root = branchOf([], [], undefined);

  upsert(turn: Turn): void {
    const leaf = this.#leaves.get(turn.id);
    if (leaf) replace(leaf, turn);
    else this.#insert(turn);
  }

  toArray(): Turn[] {
    const turns: Turn[] = [];
    const collect = (node: Leaf | Branch) => {
      if ("turn" in node) turns.push(node.turn);
      else node.children.forEach(collect);
    };
    collect(this.#root);
    return turns;
  }

  #insert(turn: Turn): void {
    const seq = seqOf(turn);
    const limit = turn.seq === undefined ? Infinity : turn.seq;
    for (let branch = this.#root; ; ) {
      const { children, maxSeqs } = branch;
      const later = maxSeqs.findIndex((maxSeq) => maxSeq > limit);
      const index = later < 0 ? children.length - 1 : later;
      const child = children[index];
      if (child && "children" in child) {
        maxSeqs[index] = Math.max(maxSeqs[index] ?? seq, seq);
        branch = child;
        continue;
      }
      const leaf = { parent: branch, turn };
      this.#leaves.set(turn.id, leaf);
      this.#add(branch, later < 0 ? children.length : later, leaf, seq);
      return;
    }
  }

  /** Gives a branch one more child, and splits it in two if it is then too large. */
  #add(branch: Branch, index: number, child: Leaf | Branch, maxSeq: number): void {
    const { children, maxSeqs } = branch;
    children.splice(index, 0, child);
    maxSeqs.splice(index, 0, maxSeq);
    if (children.length <= MAX_CHILDREN) return;
    if (branch === this.#root) this.#root = branchOf([branch], [maxSeq], undefined);
    const parent = branch.parent ?? this.#root;
    const sibling = branchOf(children.splice(MAX_CHILDREN / 2), maxSeqs.splice(MAX_CHILDREN / 2), parent);
    const place = parent.children.indexOf(branch);
    parent.maxSeqs[place] = greatestSeq(branch);
    this.#add(parent, place + 1, sibling, greatestSeq(sibling));
  }
}

function replace(leaf: Leaf, turn: Turn): void {
  const sameSeq = leaf.turn.seq === turn.seq;
  leaf.turn = turn;
  if (!sameSeq) record(leaf, seqOf(turn));
}

/** Tells the branches above a node what its greatest seq now is. */
function record(node: Leaf | Branch, maxSeq: number): void {
  const { parent } = node;
  if (!parent) return;
  const index = parent.children.indexOf(node);
  if (parent.maxSeqs[index] === maxSeq) return;
  parent.maxSeqs[index] = maxSeq;
  record(parent, greatestSeq(parent));
}

function branchOf(children: Branch["children"], maxSeqs: number[], parent: Branch | undefined): Branch {
  const branch = { parent, children, maxSeqs };
  for (const child of children) child.parent = branch;
  return branch;
}

function greatestSeq({ maxSeqs }: Branch): number {
  return maxSeqs.reduce((greatest, seq) => Math.max(greatest, seq), -Infinity);
}

/** A turn without a seq is greater than none. */
function seqOf({ seq = -Infinity }: Turn): number {
  return seq;
}
