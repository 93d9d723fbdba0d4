//! The automatic layout: columns from left to right, ordered for few crossings, each node level with its neighbours.

use super::picture::{HEIGHT, Point, ROW_GAP, WIDTH};

const COLUMN_GAP: i32 = 56;
/// Before a column whose edges show conditions.
const WIDE_COLUMN_GAP: i32 = 152;
const SWEEPS: usize = 12;
/// Beyond this many, a long edge gets no lane of its own, so that a huge graph still lays out at once.
const MOST_LANES: usize = 20_000;
/// A graph wider than this, and than twice its height, goes on in another band where it is one edge thin.
const BAND_WIDTH: i32 = 1700;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// The top left corner of each node.
    pub nodes: Vec<Point>,
    /// For each edge of each node, where it enters the columns that it passes.
    pub lanes: Vec<Vec<Vec<Point>>>,
}

/// A place in a column: a node's, or the lane of an edge that passes.
#[derive(Default)]
struct Slot {
    column: usize,
    is_lane: bool,
    /// Its neighbours in the column before and in the column after.
    sides: [Vec<usize>; 2],
    /// First its rank in the column, and then its middle.
    level: f64,
}

impl Slot {
    fn room(&self) -> f64 {
        f64::from(if self.is_lane { ROW_GAP } else { HEIGHT + ROW_GAP })
    }
}

struct Grid {
    slots: Vec<Slot>,
    columns: Vec<Vec<usize>>,
}

/// `labelled` tells the nodes that have a condition on an edge.
pub fn lay_out(upstream: &[Vec<usize>], labelled: &[bool]) -> Layout {
    let (mut grid, lanes) = Grid::new(upstream);
    grid.reduce_crossings();
    grid.level_with_neighbours();
    let origins = grid.origins(labelled);
    let point = |slot: usize, above: i32| {
        let Slot { column, level, .. } = grid.slots[slot];
        [origins[column][0], origins[column][1] + level.round() as i32 - above]
    };
    let route = |lane: &Vec<usize>| lane.iter().map(|&slot| point(slot, 0)).collect();
    Layout {
        nodes: (0..upstream.len()).map(|node| point(node, HEIGHT / 2)).collect(),
        lanes: lanes.iter().map(|edges| edges.iter().map(route).collect()).collect(),
    }
}

/// Each node stands after all its upstream nodes, and one that has none just before its first downstream node.
fn columns_of(upstream: &[Vec<usize>]) -> Vec<usize> {
    let (mut columns, mut latest) = (vec![0; upstream.len()], vec![None; upstream.len()]);
    for node in fanfold_model::topological_order(upstream).unwrap_or_default() {
        columns[node] = upstream[node].iter().map(|&from| columns[from] + 1).max().unwrap_or(0);
        for &from in &upstream[node] {
            latest[from] = Some(latest[from].unwrap_or(usize::MAX).min(columns[node] - 1));
        }
    }
    (0..upstream.len())
        .map(|node| latest[node].filter(|_| upstream[node].is_empty()).unwrap_or(columns[node]))
        .collect()
}

impl Grid {
    /// Also gives the slots of each edge's lane.
    fn new(upstream: &[Vec<usize>]) -> (Self, Vec<Vec<Vec<usize>>>) {
        let mut slots =
            Vec::from_iter(columns_of(upstream).into_iter().map(|column| Slot { column, ..Slot::default() }));
        let mut lanes = vec![Vec::new(); upstream.len()];
        for (node, &from) in
            upstream.iter().enumerate().flat_map(|(node, all)| all.iter().map(move |from| (node, from)))
        {
            let (passed, first) = (slots[from].column + 1..slots[node].column, slots.len());
            if passed.is_empty() || first + passed.len() <= upstream.len() + MOST_LANES {
                slots.extend(passed.map(|column| Slot { column, is_lane: true, ..Slot::default() }));
                let mut before = from;
                for slot in (first..slots.len()).chain([node]) {
                    slots[slot].sides[0].push(before);
                    slots[before].sides[1].push(slot);
                    before = slot;
                }
            }
            lanes[node].push(Vec::from_iter(first..slots.len()));
        }
        let mut columns = vec![Vec::new(); slots.iter().map(|slot| slot.column + 1).max().unwrap_or(0)];
        slots.iter().enumerate().for_each(|(index, slot)| columns[slot.column].push(index));
        (Self { slots, columns }, lanes)
    }

    /// The columns in the order of a sweep that looks to `side`.
    fn sweep(&self, side: usize) -> impl Iterator<Item = usize> + use<> {
        let count = self.columns.len();
        (0..count).map(move |step| if side == 0 { step } else { count - 1 - step })
    }

    /// The mean level of a slot's neighbours on one side.
    fn pull(&self, slot: usize, side: usize) -> Option<f64> {
        let neighbours = &self.slots[slot].sides[side];
        let sum: f64 = neighbours.iter().map(|&other| self.slots[other].level).sum();
        (!neighbours.is_empty()).then(|| sum / neighbours.len() as f64)
    }

    fn rank(&mut self, column: usize) {
        for (rank, &slot) in self.columns[column].iter().enumerate() {
            self.slots[slot].level = rank as f64;
        }
    }

    fn reduce_crossings(&mut self) {
        self.sweep(0).for_each(|column| self.rank(column));
        let mut best = (self.crossings(), self.columns.clone());
        for side in (0..SWEEPS).map(|sweep| sweep % 2) {
            if best.0 == 0 {
                break;
            }
            for column in self.sweep(side) {
                let pulled = |&slot: &usize| (self.pull(slot, side).unwrap_or(self.slots[slot].level), slot);
                let mut order = Vec::from_iter(self.columns[column].iter().map(pulled));
                order.sort_by(|left, right| left.0.total_cmp(&right.0));
                self.columns[column] = order.into_iter().map(|(_, slot)| slot).collect();
                self.rank(column);
            }
            let crossings = self.crossings();
            if crossings < best.0 {
                best = (crossings, self.columns.clone());
            }
        }
        self.columns = best.1;
    }

    fn crossings(&self) -> usize {
        let mut crossings = 0;
        for column in &self.columns {
            // The ranks that the edges of the slots above lead to, in order.
            let mut above: Vec<f64> = Vec::new();
            for &slot in column {
                let ends = || self.slots[slot].sides[1].iter().map(|&next| self.slots[next].level);
                crossings += ends().map(|end| above.len() - above.partition_point(|&it| it <= end)).sum::<usize>();
                ends().for_each(|end| above.insert(above.partition_point(|&it| it <= end), end));
            }
        }
        crossings
    }

    fn level_with_neighbours(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.level = 0.0);
        // The last sweep looks upstream, which keeps a chain straight.
        for side in [0, 1, 0, 1, 0] {
            self.sweep(side).for_each(|column| self.spread(column, side));
        }
    }

    /// Puts each slot as near to its neighbours as the order and the room allow, by pooling those that collide.
    fn spread(&mut self, column: usize, side: usize) {
        let (mut offsets, mut pools, mut taken) = (Vec::new(), Vec::<(f64, usize)>::new(), 0.0);
        for &slot in &self.columns[column] {
            let offset = taken + self.slots[slot].room() / 2.0;
            taken += self.slots[slot].room();
            offsets.push(offset);
            let mut pool = (self.pull(slot, side).unwrap_or(self.slots[slot].level) - offset, 1);
            while let Some(last) = pools.pop_if(|last| last.0 / last.1 as f64 >= pool.0 / pool.1 as f64) {
                pool = (last.0 + pool.0, last.1 + pool.1);
            }
            pools.push(pool);
        }
        let tops = pools.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
        for ((&slot, offset), top) in self.columns[column].iter().zip(offsets).zip(tops) {
            self.slots[slot].level = top + offset;
        }
    }

    /// Where each column's level 0 lies.
    fn origins(&self, labelled: &[bool]) -> Vec<Point> {
        let levels = || self.slots.iter().map(|slot| slot.level);
        let spread = levels().fold(f64::MIN, f64::max) - levels().fold(f64::MAX, f64::min);
        let band = spread.max(0.0) as i32 + HEIGHT + 2 * ROW_GAP;
        let area = self.columns.len() as f64 * f64::from(WIDTH + COLUMN_GAP) * f64::from(band);
        let widest = BAND_WIDTH.max((2.0 * area).sqrt() as i32);
        let is_one_node = |column: usize| matches!(self.columns[column][..], [slot] if !self.slots[slot].is_lane);
        let mut origins: Vec<Point> = Vec::new();
        for (column, slots) in self.columns.iter().enumerate() {
            let is_wide = slots.iter().any(|&slot| labelled.get(slot) == Some(&true));
            let step = WIDTH + if is_wide { WIDE_COLUMN_GAP } else { COLUMN_GAP };
            origins.push(match origins.last() {
                None => [0, 0],
                Some(&[x, y]) if x + step + WIDTH > widest && is_one_node(column - 1) && is_one_node(column) => {
                    [0, y + band]
                }
                Some(&[x, y]) => [x + step, y],
            });
        }
        origins
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Edges lead from up to three of the ten nodes before.
    fn random_graph(mut seed: u64, nodes: usize) -> Vec<Vec<usize>> {
        let mut below = move |bound: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % bound
        };
        let upstream = |node: usize| {
            let picks = (0..below(4).min(node)).map(|_| node - 1 - below(node.min(10)));
            Vec::from_iter(picks.collect::<std::collections::BTreeSet<_>>())
        };
        (0..nodes).map(upstream).collect()
    }

    #[test]
    fn no_node_covers_another_node_or_a_lane() {
        for seed in 0..50 {
            let Layout { nodes, lanes } = lay_out(&random_graph(seed, 100), &[]);
            for (index, &[x, y]) in nodes.iter().enumerate() {
                let covers = |&[left, top]: &Point| (left - x).abs() < WIDTH && (top - y).abs() < HEIGHT;
                assert!(!nodes[..index].iter().any(covers), "seed {seed}");
                let passes = |&[left, level]: &Point| left == x && (y..=y + HEIGHT).contains(&level);
                assert!(!lanes.iter().flatten().flatten().any(passes), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_shuffled_tree_has_no_crossing() {
        let shuffled = |node: usize| node * 37 % 100;
        let mut upstream = vec![Vec::new(); 100];
        (1..100).for_each(|node| upstream[shuffled(node)].push(shuffled((node - 1) / 3)));
        let (mut grid, _) = Grid::new(&upstream);
        grid.reduce_crossings();
        grid.sweep(0).for_each(|column| grid.rank(column));
        assert_eq!(grid.crossings(), 0);
    }

    #[test]
    fn a_short_chain_is_straight_and_a_long_one_folds_into_bands() {
        let chain = |nodes: usize| lay_out(&Vec::from_iter((0..nodes).map(|n| Vec::from_iter(n.checked_sub(1)))), &[]);
        assert!(chain(5).nodes.windows(2).all(|pair| pair[0][1] == pair[1][1] && pair[0][0] < pair[1][0]));
        assert!(chain(100).nodes.iter().all(|&[x, y]| x < 2400 && y < 1400));
        assert_eq!(chain(0), Layout::default());
    }
}
