import type { Turn } from "./contract.ts";

const MAX_CHILDREN = 32;

/** A node of the tree: a leaf, which holds a turn, or a branch, which holds nodes. */
interface TreeNode {
  parent: Branch | undefined;
  /** The greatest seq at or under this node. */
  maxSeq: number;
}
interface Leaf extends TreeNode {
  turn: Turn;
}
interface Branch extends TreeNode {
  children: (Leaf | Branch)[];
}

/**
 * The turns of a transcript, in a B-tree that keeps them in display order. An upsert may change a seq without moving
 * its turn, so the list is not sorted and a binary search would go wrong. Each node knows the greatest seq under it,
 * which finds "the first turn with a greater seq" in any list.
 */
export class TurnIndex {
  readonly #leaves = new Map<string, Leaf>();
  #root = branchOf([], undefined);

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
    const maxSeq = seqOf(turn);
    const limit = turn.seq === undefined ? Infinity : turn.seq;
    for (let branch = this.#root; ; ) {
      const { children } = branch;
      const later = branch.maxSeq > limit ? children.findIndex((child) => child.maxSeq > limit) : children.length;
      branch.maxSeq = Math.max(branch.maxSeq, maxSeq);
      const next = children[Math.min(later, children.length - 1)];
      if (next && "children" in next) {
        branch = next;
        continue;
      }
      const leaf = { parent: branch, maxSeq, turn };
      this.#leaves.set(turn.id, leaf);
      if (later === children.length) children.push(leaf);
      else children.splice(later, 0, leaf);
      this.#splitIfFull(branch);
      return;
    }
  }

  #splitIfFull(branch: Branch): void {
    if (branch.children.length <= MAX_CHILDREN) return;
    if (branch === this.#root) this.#root = branchOf([branch], undefined);
    const parent = branch.parent ?? this.#root;
    const sibling = branchOf(branch.children.splice(MAX_CHILDREN / 2), parent);
    branch.maxSeq = greatestSeq(branch.children);
    parent.children.splice(parent.children.indexOf(branch) + 1, 0, sibling);
    this.#splitIfFull(parent);
  }
}

function replace(leaf: Leaf, turn: Turn): void {
  leaf.turn = turn;
  if (leaf.maxSeq === seqOf(turn)) return;
  leaf.maxSeq = seqOf(turn);
  for (let branch = leaf.parent; branch; branch = branch.parent) branch.maxSeq = greatestSeq(branch.children);
}

function branchOf(children: Branch["children"], parent: Branch | undefined): Branch {
  const branch = { parent, maxSeq: greatestSeq(children), children };
  for (const child of children) child.parent = branch;
  return branch;
}

function greatestSeq(nodes: TreeNode[]): number {
  return nodes.reduce((greatest, { maxSeq }) => Math.max(greatest, maxSeq), -Infinity);
}

/** A turn without a seq is greater than none. */
function seqOf({ seq = -Infinity }: Turn): number {
  return seq;
}
